#include "model/dataset.h"

#include <math.h>

Dataset *dataset_new(void)
{
    Arena *arena = arena_new();
    Dataset *dataset = arena_make(arena, Dataset);
    *dataset = (Dataset){.arena = arena,
                         .host = g_get_host_name(),
                         .settings = settings_default(),
                         .variants = arena_list(arena),
                         .cells = arena_list(arena),
                         .notes = arena_list(arena)};
    return dataset;
}

void dataset_free(Dataset *dataset)
{
    if (dataset)
        arena_free(dataset->arena);
}

CellData *dataset_add_cell(Dataset *dataset, const char *workload, Params *params,
                           const char *metric, const char *unit)
{
    Arena *arena = dataset->arena;
    CellData *cell = arena_make(arena, CellData);
    *cell = (CellData){
        .workload = arena_text(arena, workload),
        .params = params,
        .label = arena_take_text(arena, params_label(workload, params)),
        .metric = arena_text(arena, metric),
        .unit = arena_text(arena, unit),
        .design = DESIGN_UNPAIRED,
        .columns = arena_list(arena),
        .verdicts = 1,
    };
    list_add(dataset->cells, cell);
    return cell;
}

char *cell_subject(const CellData *cell)
{
    bool is_named_after_it = g_strcmp0(cell->workload, cell->case_name) == 0 && !cell->series;
    return g_strjoin("/", cell->workload, is_named_after_it ? NULL : cell->case_name, NULL);
}

void cell_make_further(Dataset *dataset, CellData *cell)
{
    cell->further = true;
    cell->label = arena_printf(dataset->arena, "%s [%s]", cell->label, cell->metric);
}

Column *cell_column(Dataset *dataset, CellData *cell, const char *variant)
{
    Column *column = FIND(cell->columns, variant, variant);
    if (!column) {
        column = arena_make(dataset->arena, Column);
        column->variant = arena_text(dataset->arena, variant);
        column->values = arena_array(dataset->arena, sizeof(double));
        list_add(cell->columns, column);
    }
    return column;
}

const Sample *row_sample(const CellData *cell, const Column *column, guint row)
{
    return series_sample(cell->series, ROUND(cell->series, ROW(cell, row).round),
                         list_index(cell->columns, column));
}

double row_value(const CellData *cell, const Column *column, guint row, MetricId metric)
{
    const Sample *sample = row_sample(cell, column, row);
    return sample ? sample_get(sample, metric) : (double)NAN;
}
