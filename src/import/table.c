#include "import/table.h"

#include "base/text.h"
#include "import/headings.h"

#include <math.h>

enum { MAX_COLUMNS = 2000, NONE = -1 };

typedef struct {
    Heading heading;
    guint numbers, words;
    Set *set; /* while every row goes to the same one */
} TableColumn;
DEFINE_LIST(TableColumnList, TableColumn)

typedef struct {
    const Section *section;
    Arena *arena;
    TableColumnList *columns;
    int only[MEANING_COUNT]; /* the first column with each meaning */
    TableColumnList *values, *parameters;
    const char **fields; /* of the present row, a column each */
    const Line *model;   /* a row that has them all */
} Table;

static TableColumn *column_at(const Table *table, int index)
{
    return AT(table->columns, index);
}

static int index_in(const Table *table, const TableColumn *column)
{
    return list_index(table->columns, column);
}

static int heading_line(const Table *table)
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
static bool spread_row(Table *table, const Line *row, GError **error)
{
    const Grid *grid = table->section->grid;
    guint width = table->columns->len, surplus = row->count > width ? row->count - width : 0;
    if (surplus && (grid->separator != ' ' || is_quantity(grid_field(grid, row, 0))))
        return input_fail(grid->input, row->number, error,
                          "this row has %u fields, and the heading only %u%s", row->count, width,
                          grid->separator == ',' ? "; numbers with commas in them need quotes"
                                                 : "");
    for (guint i = 0; i < width; i++)
        table->fields[i] = grid_field(grid, row, i + surplus);
    if (surplus)
        table->fields[0] = arena_take_text(table->arena, grid_join(grid, row, 0, surplus + 1));
    if (row->count >= width || grid->separator != ' ') {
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
    return table->columns->len > 2 && section->rows->len > 2 && last >= 4 * first &&
           last - first > section->rows->len;
}

static bool survey_columns(Table *table, GError **error)
{
    const Section *section = table->section;
    const Grid *grid = section->grid;
    guint width = section->heading ? section->heading->count : 0;
    EACH (const Line, row, section->rows)
        width = section->heading ? width : MAX(width, row->count);
    if (width > MAX_COLUMNS)
        return input_fail(grid->input, heading_line(table), error,
                          "more than the limit of %d columns", MAX_COLUMNS);
    for (guint i = 0; i < width; i++) {
        TableColumn *column = arena_make(table->arena, TableColumn);
        column->heading = heading_read(
            table->arena, section->heading ? grid_field(grid, section->heading, i)
                                           : arena_printf(table->arena, "column %u", i + 1));
        if (section->units)
            column->heading.unit = grid_field(grid, section->units, i);
        if (i && section->heading && numbers_runs(grid, section->heading))
            column->heading.meaning = MEANS_ONE_RUN;
        list_add(table->columns, column);
    }
    table->fields = arena_keep(table->arena, (void *)g_new0(const char *, width), g_free);
    table->model = section->heading ? section->heading : AT(section->rows, 0);
    EACH (const Line, row, section->rows) {
        if (!spread_row(table, row, error))
            return false;
        EACH (TableColumn, column, table->columns) {
            const char *field = table->fields[column_index];
            /* "12.1 +- 0.3" is a value that cannot be read, and no name. */
            bool number = is_quantity(field) ||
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
                                   column_index),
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

static bool is_summary(const Table *table)
{
    return table->only[MEANS_MEAN] != NONE && table->only[MEANS_VALUE] == NONE &&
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
    return table->only[MEANS_VARIANT] == NONE || candidates->len < 2 ||
           input_fail(input, heading_line(table), error,
                      "any of %s could be the values; name that column with --value, and "
                      "parameters with --by",
                      candidate_list);
}

static const char *field_meaning(const Table *table, Meaning meaning)
{
    return table->only[meaning] == NONE ? NULL : table->fields[table->only[meaning]];
}

static Set *set_for(Table *table, const Line *row, TableColumn *column, Params *params)
{
    if (column->set)
        return column->set;
    const char *label = field_meaning(table, MEANS_VARIANT),
               *workload = field_meaning(table, MEANS_WORKLOAD),
               *metric = field_meaning(table, MEANS_METRIC);
    bool runs_across = column->heading.meaning == MEANS_ONE_RUN,
         by_column = !label && table->values->len > 1 && !runs_across;
    g_autofree char *measure = metric && workload && table->only[MEANS_RECORD] == NONE
                                   ? g_strconcat(workload, " ", metric, NULL)
                                   : NULL;
    SetKey key = {.variant = by_column ? column->heading.name : label,
                  .workload = measure    ? measure
                              : workload ? workload
                              : metric   ? metric
                                         : table->section->title,
                  .params = params,
                  .metric =
                      metric ? metric
                      : !by_column && !runs_across && table->section->heading && !is_summary(table)
                          ? column->heading.name
                          : NULL};
    if (!label && !by_column && !runs_across && column->heading.meaning == MEANS_NOTHING &&
        !workload)
        key = (SetKey){.subject = column->heading.name, .workload = key.workload, .params = params};
    if (!by_column && !runs_across && is_usual_variant_name(table->section->title))
        key = (SetKey){.variant = table->section->title,
                       .workload = label ? label : workload,
                       .params = params,
                       .metric = key.metric};
    Set *set = input_set(table->section->grid->input, key, row->number);
    column->set = !label && !workload && !metric && !params->len ? set : NULL;
    return set;
}

static bool read_value(Table *table, const Line *row, TableColumn *column, Params *params,
                       GError **error)
{
    const Grid *grid = table->section->grid;
    Quantity value, spread, count;
    if (!grid_quantity(grid, row, table->fields[index_in(table, column)], &value, error))
        return false;
    const char *unit = *value.unit                        ? value.unit
                       : field_meaning(table, MEANS_UNIT) ? field_meaning(table, MEANS_UNIT)
                                                          : column->heading.unit;
    Set *set = set_for(table, row, column, params);
    if (!is_summary(table))
        return set_add(set, value.value, unit, row->number, error);
    Meaning kind = table->only[MEANS_SD] != NONE ? MEANS_SD : MEANS_STANDARD_ERROR;
    if (!grid_quantity(grid, row, field_meaning(table, kind), &spread, error) ||
        !grid_quantity(grid, row, field_meaning(table, MEANS_COUNT), &count, error))
        return false;
    value.unit = unit;
    spread.unit = *spread.unit ? spread.unit : column_at(table, table->only[kind])->heading.unit;
    spread.value *= kind == MEANS_SD ? 1 : sqrt(count.value);
    return set_summarise(set, value, spread, count.value, row->number, error);
}

static bool read_row(Table *table, const Line *row, Params *params, GError **error)
{
    const Input *input = table->section->grid->input;
    if (!spread_row(table, row, error))
        return false;
    const char *record = field_meaning(table, MEANS_RECORD),
               *label = field_meaning(table, MEANS_VARIANT);
    if (record && !g_str_equal(record, "sample"))
        return true;
    if (label && !*label)
        return input_fail(input, row->number, error, "this row names no variant");
    EACH (Param, param, params)
        param->value = table->fields[index_in(table, AT(table->parameters, param_index))];
    EACH (TableColumn, column, table->values)
        if (!read_value(table, row, column, params, error))
            return false;
    return true;
}

static bool check_names(const Table *table, GError **error)
{
    g_autoptr(GHashTable) seen = table_new();
    EACH (const TableColumn, column, table->values)
        if (!*column->heading.name ||
            !g_hash_table_insert(seen, g_strdup(column->heading.name), NULL))
            return input_fail(table->section->grid->input, heading_line(table), error,
                              "column %d needs a name of its own", index_in(table, column) + 1);
    return true;
}

bool table_read(const Section *section, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    Table table = {.section = section,
                   .arena = arena,
                   .columns = arena_list(arena),
                   .values = arena_list(arena),
                   .parameters = arena_list(arena)};
    if (!survey_columns(&table, error) || !assign_meanings(&table, error) ||
        !choose_columns(&table, error) || !check_names(&table, error))
        return false;
    const Input *input = section->grid->input;
    if (!section->heading && input->file_count > 1)
        return input_fail(
            input, heading_line(&table), error,
            "with several files, several numbers on a line need a heading that says what they are");
    if (!section->heading)
        input_note(input, "no-heading",
                   "line %d is taken as values, and the columns are numbered. A heading must not "
                   "be all numbers.",
                   heading_line(&table));
    Params *params = arena_list(arena);
    EACH (const TableColumn, column, table.parameters)
        params_add(arena, params, column->heading.name, "");
    EACH (const Line, row, section->rows)
        if (!read_row(&table, row, params, error))
            return false;
    return true;
}
