#include "import/columns.h"

#include "base/text.h"

#include <math.h>

enum { MAX_COLUMNS = 2000 };

TableColumn *column_at(const Table *table, int index)
{
    return AT(table->columns, index);
}

int index_in(const Table *table, const TableColumn *column)
{
    return list_index(table->columns, column);
}

int heading_line(const Table *table)
{
    const Section *section = table->section;
    return (section->heading ? section->heading : AT(section->rows, 0))->number;
}

static bool are_aligned(const Line *line, const char *field, const Line *other, const char *above)
{
    return field - line->start == above - other->start ||
           field + strlen(field) - line->start == above + strlen(above) - other->start;
}

/* With only spaces between them, the fields of a short row go by the columns that they stand in,
 * and a long row has spaces in its label. */
bool spread_row(Table *table, const Line *row, GError **error)
{
    const Grid *grid = table->section->grid;
    guint width = table->columns->len, surplus = row->count > width ? row->count - width : 0;
    if (surplus && (row->separator != ' ' || is_quantity(grid_field(grid, row, 0))))
        return input_fail(grid->input, row->number, error,
                          "this row has %u fields, and the heading only %u%s", row->count, width,
                          row->separator == ',' ? "; numbers with commas in them need quotes" : "");
    for (guint i = 0; i < width; i++)
        table->fields[i] = grid_field(grid, row, i + surplus);
    if (surplus)
        table->fields[0] = arena_take_text(table->arena, grid_join(grid, row, 0, surplus + 1));
    if (row->count >= width || row->separator != ' ') {
        table->model = surplus ? table->model : row;
        return true;
    }
    for (guint i = 0, column = 0; column < width; column++) {
        const char *field = grid_field(grid, row, i),
                   *before = i ? grid_field(grid, row, i - 1) : NULL;
        bool follows = before ? *table->fields[column - 1] && field == before + strlen(before) + 1
                              : !column && field == row->start;
        bool here = *field && (follows || are_aligned(row, field, table->model,
                                                      grid_field(grid, table->model, column)));
        table->fields[column] = here ? field : "";
        i += here;
        if (column + 1 == width && i < row->count)
            return input_fail(grid->input, row->number, error,
                              "this row is short, and spaces do not show which column '%s' is in; "
                              "write - for a missing value",
                              grid_field(grid, row, i));
    }
    return true;
}

/* As "variant,1,2,3" does. */
static bool numbers_runs(const Grid *grid, const Line *heading)
{
    for (guint i = 1; i < heading->count; i++)
        if (g_ascii_strtod(grid_field(grid, heading, i), NULL) != i)
            return false;
    return heading->count > 3;
}

/* Whole numbers that rise steeply down the first column are hardly repeated measurements. */
static bool starts_with_parameter(const Table *table)
{
    const Section *section = table->section;
    double first = 0, last = 0;
    EACH (const Line, row, section->rows) {
        const char *field = grid_field(section->grid, row, 0);
        double value = g_ascii_strtod(field, NULL);
        if (field[strspn(field, G_CSET_DIGITS)] || value < last || value == 0)
            return false;
        first = row_index ? first : value;
        last = value;
    }
    /* Beside master and patched, it is enough that they are of another size. */
    guint usual = 0;
    EACH (const TableColumn, column, table->columns)
        usual += column_index && is_usual_variant_name(column->heading.name);
    double beside = g_ascii_strtod(grid_field(section->grid, AT(section->rows, 0), 1), NULL);
    if (usual > 1 && last > first && fabs(log(beside / first)) > log(1.25) &&
        !is_usual_variant_name(column_at(table, 0)->heading.name))
        return true;
    return table->columns->len > 2 && section->rows->len > 2 && last >= 4 * first &&
           last - first > section->rows->len;
}

/* With only spaces between them, headings may start over the second column. */
static bool lacks_corner(const Section *section)
{
    const Line *heading = section->heading, *first = AT(section->rows, 0);
    Meaning meaning = heading ? meaning_of(grid_field(section->grid, heading, 0)) : MEANS_NOTHING;
    return heading && first->separator == ' ' && meaning != MEANS_VARIANT &&
           meaning != MEANS_WORKLOAD && first->labels &&
           first->count - first->labels == heading->count;
}

static bool survey_columns(Table *table, GError **error)
{
    const Section *section = table->section;
    const Grid *grid = section->grid;
    table->corner = lacks_corner(section);
    guint width = section->heading ? section->heading->count + table->corner : 0;
    EACH (const Line, row, section->rows)
        width = section->heading ? width : MAX(width, row->count);
    if (width > MAX_COLUMNS)
        return input_past_limit(grid->input, heading_line(table), MAX_COLUMNS, "columns", error);
    for (guint i = 0; i < width; i++) {
        TableColumn *column = arena_make(table->arena, TableColumn);
        column->heading = heading_read(
            table->arena, section->heading ? grid_field(grid, section->heading, i - table->corner)
                                           : arena_printf(table->arena, "column %u", i + 1));
        if (section->units)
            column->heading.unit = grid_field(grid, section->units, i - table->corner);
        if (i && section->heading && numbers_runs(grid, section->heading))
            column->heading.meaning = MEANS_ONE_RUN;
        list_add(table->columns, column);
    }
    table->fields = arena_keep(table->arena, (void *)g_new0(const char *, width), g_free);
    table->model = section->heading && !table->corner ? section->heading : AT(section->rows, 0);
    EACH (const Line, row, section->rows) {
        if (!spread_row(table, row, error))
            return false;
        EACH (TableColumn, column, table->columns) {
            const char *field = table->fields[column_index];
            /* "12.1 +- 0.3" is a value that cannot be read, and no name. */
            bool in_place = field == grid_field(grid, row, column_index),
                 number =
                     (in_place ? grid_has_number(grid, row, column_index) : is_quantity(field)) ||
                     (column_index && g_ascii_isdigit(*field) && strchr(field, ' '));
            column->numbers += number;
            column->words += !number && !is_missing(field);
        }
    }
    return true;
}

static bool assign_named(Table *table, const char *name, Meaning meaning, GError **error)
{
    g_autoptr(Strings) names = strings_new();
    EACH (TableColumn, column, table->columns) {
        strings_add(names, column->heading.name);
        if (g_ascii_strcasecmp(column->heading.name, name) == 0 ||
            g_str_equal(grid_field(table->section->grid,
                                   table->section->heading ? table->section->heading : table->model,
                                   column_index - table->corner),
                        name)) {
            column->heading.meaning = meaning;
            table->only[meaning] = (int)column_index;
            return true;
        }
    }
    g_autofree char *suggestion = text_suggest(name, names);
    return input_fail(table->section->grid->input, heading_line(table), error,
                      "there is no column '%s'%s", name, suggestion);
}

bool is_summary(const Table *table)
{
    return table->only[MEANS_MEAN] != NONE && table->only[MEANS_VALUE] == NONE &&
           (table->only[MEANS_ONE_RUN] == NONE || table->only[MEANS_COUNT] != NONE) &&
           (table->only[MEANS_SD] != NONE || table->only[MEANS_STANDARD_ERROR] != NONE);
}

/* A column of words with no telling heading names the variants, or else the workloads. */
static void assign_labels(Table *table)
{
    guint unexplained = 0;
    EACH (const TableColumn, column, table->columns)
        unexplained += column->numbers > column->words && column->heading.meaning == MEANS_NOTHING;
    bool wide = table->section->heading && unexplained > 1 && !is_summary(table);
    EACH (TableColumn, column, table->columns) {
        Meaning *meaning = &column->heading.meaning;
        bool labels = column->words && column->words >= column->numbers &&
                      (!column->numbers || !column_index);
        bool unclaimed =
            *meaning == MEANS_NOTHING ||
            (*meaning == MEANS_VARIANT && table->only[MEANS_VARIANT] != (int)column_index);
        if (labels && unclaimed)
            *meaning = table->only[MEANS_VARIANT] == NONE && !wide ? MEANS_VARIANT
                       : table->only[MEANS_WORKLOAD] == NONE       ? MEANS_WORKLOAD
                                                                   : MEANS_PARAMETER;
        else if ((!column->numbers && !column->words) || (!*column->heading.name && !column_index))
            *meaning = MEANS_INDEX;
        if (table->only[*meaning] == NONE)
            table->only[*meaning] = (int)column_index;
    }
    /* "benchmark,time" compares its benchmarks, and "name,old,new" its columns. */
    int *variant = &table->only[MEANS_VARIANT], *workload = &table->only[MEANS_WORKLOAD];
    if (wide && *variant != NONE && *workload == NONE &&
        g_ascii_strcasecmp(column_at(table, *variant)->heading.name, "name") == 0)
        *workload = *variant, *variant = NONE;
    else if (!wide && *variant == NONE && table->section->grid->input->file_count == 1)
        *variant = *workload, *workload = NONE;
}

static bool assign_meanings(Table *table, GError **error)
{
    const ImportOptions *options = table->section->grid->input->options;
    for (int meaning = 0; meaning < MEANING_COUNT; meaning++)
        table->only[meaning] = NONE;
    EACH (const char, name, options->by)
        if (!assign_named(table, name, MEANS_PARAMETER, error))
            return false;
    bool has_labels = false;
    EACH (const TableColumn, column, table->columns)
        has_labels |= column->words > column->numbers;
    EACH (TableColumn, column, table->columns) {
        Meaning *meaning = &column->heading.meaning;
        /* In "threads 1 8 32" it names the other headings, and in "tps -c 1 -c 8" the unit. */
        bool gives_unit = *meaning == MEANS_VALUE && *column->heading.unit;
        if ((*meaning == MEANS_PARAMETER || gives_unit) && !column_index && !options->by->len &&
            is_usual_variant_name(
                grid_field(table->section->grid, AT(table->section->rows, 0), 0))) {
            table->unit = gives_unit ? column->heading.unit : table->unit;
            *meaning = MEANS_NOTHING;
        }
        /* Over numbers, "branch" or "test" is the name of a variant. */
        if ((*meaning == MEANS_VARIANT || *meaning == MEANS_WORKLOAD) && !column->words &&
            (column_index || table->only[MEANS_VALUE] == NONE) &&
            !(!column_index && !has_labels && table->columns->len > 1 &&
              column_at(table, (int)table->columns->len - 1)->heading.meaning >= MEANS_VALUE))
            *meaning = MEANS_NOTHING;
        if (table->only[*meaning] == NONE && (column->numbers || column->words))
            table->only[*meaning] = (int)column_index;
    }
    Heading *first = &column_at(table, 0)->heading;
    if ((first->meaning == MEANS_NOTHING || first->meaning == MEANS_COUNT) && !options->value &&
        table->only[MEANS_MEAN] == NONE && starts_with_parameter(table))
        return input_fail(table->section->grid->input, heading_line(table), error,
                          "'%s' looks like a parameter; name it with --by, or sort the rows "
                          "otherwise if it is a variant",
                          first->name);
    if (options->value && !assign_named(table, options->value, MEANS_VALUE, error))
        return false;
    assign_labels(table);
    return true;
}

static bool holds_values(const Table *table, const TableColumn *column)
{
    Meaning meaning = column->heading.meaning;
    if (table->section->grid->input->options->value || table->only[MEANS_RECORD] != NONE)
        return index_in(table, column) == table->only[MEANS_VALUE];
    return is_summary(table)
               ? meaning == MEANS_MEAN
               : meaning == MEANS_NOTHING || meaning == MEANS_VALUE || meaning == MEANS_ONE_RUN;
}

static bool choose_columns(Table *table, GError **error)
{
    const Input *input = table->section->grid->input;
    bool own_csv = table->only[MEANS_RECORD] != NONE;
    g_autoptr(Strings) unused = strings_new();
    g_autoptr(Strings) candidates = strings_new();
    EACH (TableColumn, column, table->columns) {
        Meaning meaning = column->heading.meaning;
        bool own_parameter = own_csv && (int)column_index > table->only[MEANS_WORKLOAD] &&
                             (int)column_index < table->only[MEANS_VARIANT];
        if (own_csv ? own_parameter
                    : meaning == MEANS_PARAMETER ||
                          (is_summary(table) && meaning == MEANS_NOTHING && column->numbers))
            list_add(table->parameters, column);
        else if (holds_values(table, column))
            list_add(table->values, column);
        else if (column->numbers && !own_csv && *column->heading.name &&
                 (meaning == MEANS_DERIVED || (!is_summary(table) && meaning > MEANS_RECORD)))
            strings_add(unused, column->heading.name);
        if (holds_values(table, column) && meaning != MEANS_ONE_RUN && table->section->heading)
            strings_add(candidates, column->heading.name);
    }
    if (!table->values->len && table->only[MEANS_MEAN] != NONE)
        list_add(table->values, column_at(table, table->only[MEANS_MEAN]));
    g_autofree char *unused_list = strings_join(unused, ", "),
                    *candidate_list = strings_join(candidates, ", ");
    if (unused->len)
        input_note(input, "skipped", "these columns are not taken as single measurements: %s.",
                   unused_list);
    if (is_summary(table) && table->only[MEANS_COUNT] == NONE)
        return input_fail(input, heading_line(table), error,
                          "a summary needs a column n, the number of runs, beside its mean and SD");
    /* Settings, such as "8 clients", and measures are each a test. */
    bool settings = candidates->len > 1 && table->only[MEANS_WORKLOAD] == NONE;
    EACH (const char, name, candidates)
        settings &= strpbrk(name, G_CSET_DIGITS) || is_measure_name(name);
    table->columns_are_tests = table->rows_are_variants =
        settings && table->only[MEANS_VARIANT] != NONE;
    if (table->columns_are_tests) {
        table->only[MEANS_WORKLOAD] = table->only[MEANS_VARIANT];
        table->only[MEANS_VARIANT] = NONE;
    }
    return table->only[MEANS_VARIANT] == NONE || candidates->len < 2 ||
           input_fail(input, heading_line(table), error,
                      "any of %s could be the values; name that column with --value, and "
                      "parameters with --by",
                      candidate_list);
}

/* Columns are the variants, unless they are different measures, or something else plainly is. */
static void orient(Table *table)
{
    const Section *section = table->section;
    bool measures = true, usual_columns = false, usual_rows = false;
    EACH (const TableColumn, column, table->values) {
        measures &= column->heading.meaning == MEANS_VALUE || is_measure_name(column->heading.name);
        usual_columns |=
            column->heading.meaning == MEANS_ONE_RUN || is_usual_variant_name(column->heading.name);
    }
    int labels = table->only[MEANS_WORKLOAD];
    for (guint i = 0; labels == 0 && i < MIN(section->rows->len, MAX_COLUMNS); i++)
        usual_rows |= is_usual_variant_name(grid_field(section->grid, AT(section->rows, i), 0));
    table->columns_are_tests = section->heading && table->values->len > 1 && !usual_columns &&
                               table->only[MEANS_VARIANT] == NONE &&
                               (measures || usual_rows || section->variant);
    table->rows_are_variants = table->columns_are_tests && labels != NONE && !section->variant &&
                               (usual_rows || section->grid->input->file_count == 1);
}

static bool check_names(const Table *table, GError **error)
{
    g_autoptr(GHashTable) seen = table_new();
    EACH (const TableColumn, column, table->values)
        if (!*column->heading.name || table_count(seen, column->heading.name) > 1)
            return input_fail(table->section->grid->input, heading_line(table), error,
                              "column %d needs a name of its own", index_in(table, column) + 1);
    return true;
}

bool columns_find(Table *table, Arena *arena, const Section *section, GError **error)
{
    *table = (Table){.section = section,
                     .arena = arena,
                     .columns = arena_list(arena),
                     .values = arena_list(arena),
                     .unit = section_unit(arena, section),
                     .parameters = arena_list(arena)};
    if (!survey_columns(table, error) || !assign_meanings(table, error) ||
        !choose_columns(table, error) || !check_names(table, error))
        return false;
    if (!table->columns_are_tests)
        orient(table);
    return true;
}
