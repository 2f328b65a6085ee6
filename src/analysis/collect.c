#include "analysis/collect.h"

#include <math.h>

enum { OWN_METRIC = -1 };

static bool is_usable(const Series *series, const Round *round)
{
    return round->role == ROLE_CHECK ? series->design == DESIGN_LOCKSTEP
                                     : round->role != ROLE_PROBE && round->design == series->design;
}

static CellData *add_cell(Dataset *dataset, const Series *series, int extra)
{
    bool own = extra == OWN_METRIC;
    CellData *cell = dataset_add_cell(dataset, series->workload, series->params,
                                      own ? series->metric : metric_info[extra].name,
                                      own ? series->unit : metric_info[extra].unit);
    cell->higher_is_better = own && series->higher_is_better;
    cell->secondary = !own;
    cell->design = series->design == DESIGN_LOCKSTEP ? DESIGN_LOCKSTEP : DESIGN_INTERLEAVED;
    cell->series = series;
    cell->sequential = series->sequential || (dataset->settings.rounds == AUTOMATIC &&
                                              series->counted != series->counted_at_verdict);
    cell->verdicts = MAX(1, series->verdicts);
    cell->rows = arena_array(dataset->arena, sizeof(Row));
    g_autoptr(ColumnList) columns = list_new();
    EACH (const char, name, series->variants)
        list_add(columns, cell_column(dataset, cell, name));
    if (cell->columns->len != columns->len) /* a damaged record names a variant twice */
        return cell;

    for (guint i = 0; i < series->rounds->len; i++) {
        const Round *round = ROUND(series, i);
        if (!is_usable(series, round))
            continue;
        g_array_append_val(cell->rows, ((Row){round->role, round->layout}));
        EACH (Column, column, columns) {
            const Sample *sample = series_sample(series, round, (int)column_index);
            double value = !sample ? (double)NAN : own ? sample->value : sample->extras[extra];
            g_array_append_val(column->values, value);
        }
    }
    return cell;
}

CellData *dataset_add_series(Dataset *dataset, const Series *series)
{
    return add_cell(dataset, series, OWN_METRIC);
}

char *series_failure(const Series *series, int position)
{
    const Sample *culprit = NULL;
    bool any_valid = false;
    int streak = 0;
    for (guint i = 0; i < series->rounds->len && streak < HOPELESS_STREAK; i++) {
        const Round *round = ROUND(series, i);
        const Sample *sample = series_sample(series, round, position);
        if (!sample)
            continue;
        streak = streak_after(streak, sample->status);
        any_valid |= sample->status == RUN_OK && series_counts(series, round);
        if (sample->status != RUN_OK && (series_counts(series, round) || streak >= HOPELESS_STREAK))
            culprit = sample;
    }
    if (!culprit || (any_valid && streak < HOPELESS_STREAK))
        return NULL;
    g_autofree char *label = params_label(series->workload, series->params);
    return g_strdup_printf("%s: %s", label, culprit->problem);
}

static bool has_extra(const Series *series, int extra)
{
    for (guint i = 0; i < series->samples->len; i++)
        if (SAMPLE(series, i)->extras[extra] > 0)
            return true;
    return false;
}

Dataset *dataset_from_session(const Session *session)
{
    Dataset *dataset = dataset_new();
    Arena *arena = dataset->arena;
    dataset->session = session;
    dataset->host = session->machine.host;
    dataset->settings = session->settings;
    list_extend(dataset->notes, session->notes);
    EACH (const VariantResult, variant, session->variants)
        list_add(dataset->variants, arena_keep(arena, g_memdup2(variant, sizeof *variant), g_free));
    EACH (const Series, series, session->series) {
        EACH (const char, name, series->variants) {
            VariantResult *variant = FIND(dataset->variants, name, name);
            if (variant && !variant->error)
                variant->error = arena_take_text(arena, series_failure(series, (int)name_index));
        }
        dataset_add_series(dataset, series);
        for (int extra = 0; extra < METRIC_COUNT; extra++)
            if (metric_info[extra].reported && has_extra(series, extra))
                add_cell(dataset, series, extra);
    }
    return dataset;
}
