#include "import/table.h"

#include "import/columns.h"
#include "import/titles.h"

#include <math.h>

static const char *field_meaning(const Table *table, Meaning meaning)
{
    return table->only[meaning] == NONE ? NULL : table->fields[table->only[meaning]];
}

static SetKey key_for(const Table *table, Arena *arena, const TableColumn *column)
{
    const Section *section = table->section;
    const char *label = field_meaning(table, MEANS_VARIANT),
               *workload = field_meaning(table, MEANS_WORKLOAD),
               *metric = field_meaning(table, MEANS_METRIC), *name = column->heading.name;
    if (table->columns_are_tests)
        return (SetKey){.variant = table->rows_are_variants ? workload : section->variant,
                        .workload =
                            titles_join(arena, table->rows_are_variants ? NULL : workload, name),
                        .metric = is_measure_name(name) ? name : NULL};
    bool runs_across = column->heading.meaning == MEANS_ONE_RUN,
         by_column = !label && table->values->len > 1 && !runs_across;
    SetKey key = {.variant = by_column ? name : label,
                  .workload = workload && table->only[MEANS_RECORD] != NONE
                                  ? workload
                                  : titles_join(arena, workload, metric),
                  .metric = metric ? metric
                            : !by_column && !runs_across && section->heading && !is_summary(table)
                                ? name
                                : NULL};
    if (!by_column && section->variant)
        return (SetKey){.variant = section->variant,
                        .workload = titles_join(arena, key.workload, label),
                        .metric = key.metric};
    if (by_column)
        key.workload = titles_join(arena, section->variant, key.workload);
    if (!label && !by_column && !runs_across && column->heading.meaning == MEANS_NOTHING &&
        !workload)
        key = (SetKey){.subject = name, .workload = key.workload};
    return key;
}

static Set *set_for(Table *table, const Line *row, TableColumn *column, Params *params)
{
    const char *variant =
        table->only[MEANS_VARIANT] == NONE ? "" : field_meaning(table, MEANS_VARIANT);
    Set *set = column->sets ? g_hash_table_lookup(column->sets, variant) : NULL;
    if (set)
        return set;
    g_autoptr(Arena) arena = arena_new();
    SetKey key = key_for(table, arena, column);
    key.workload = titles_join(arena, table->section->title, key.workload);
    key.params = params;
    set = input_set(table->section->grid->input, key, row->number);
    if (table->only[MEANS_WORKLOAD] != NONE || table->only[MEANS_METRIC] != NONE || params->len)
        return set;
    if (!column->sets)
        column->sets = arena_take_table(table->arena, g_hash_table_new(g_str_hash, g_str_equal));
    table_put(column->sets, variant, set);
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
                       : *column->heading.unit            ? column->heading.unit
                                                          : table->unit;
    Set *set = set_for(table, row, column, params);
    if (!is_summary(table))
        return section_add(table->section, row, set, value.value, unit, error);
    set->section = table->section;
    line_usage_mark(grid->usage, row->number, USED_AS_VALUES);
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
    const char *workload = field_meaning(table, MEANS_WORKLOAD),
               *run = field_meaning(table, MEANS_INDEX);
    /* The last row, with no number among numbered runs, sums them up. */
    const LineList *rows = table->section->rows;
    if (run && !*run && row == AT(rows, rows->len - 1) &&
        column_at(table, table->only[MEANS_INDEX])->numbers + 1 == rows->len && rows->len > 2)
        return true;
    if (workload && !*workload && row != AT(table->section->rows, 0) && table->parameters->len)
        return input_fail(input, row->number, error,
                          "this row names no test; fill in its first cell");
    if (label && !*label)
        return input_fail(input, row->number, error, "this row names no variant");
    EACH (Param, param, params)
        param->value = table->fields[index_in(table, AT(table->parameters, param_index))];
    EACH (TableColumn, column, table->values)
        if (!read_value(table, row, column, params, error))
            return false;
    return true;
}

bool table_read(const Section *section, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    Table table;
    if (!columns_find(&table, arena, section, error))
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
