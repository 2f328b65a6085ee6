#include "analysis/collect.h"

#include <math.h>

/* The numbers of one case in a series. */
typedef struct {
    const char *name;
    bool present[METRIC_COUNT];
    CellData *data[METRIC_COUNT];
} Case;
DEFINE_LIST(CaseList, Case)

static bool is_usable(const Series *series, const Round *round)
{
    return round->role == ROLE_CHECK ? series->design == DESIGN_LOCKSTEP
                                     : round->role != ROLE_PROBE && round->design == series->design;
}

static CellData *add_cell(Dataset *dataset, const Series *series, const char *case_name,
                          MetricId metric, GArray *rows)
{
    bool own = metric == METRIC_OWN;
    CellData *cell = dataset_add_cell(dataset, series->workload, series->params,
                                      own ? series->metric : metric_info[metric].name,
                                      own ? series->unit : metric_info[metric].unit);
    cell->case_name = case_name;
    g_autofree char *subject = cell_subject(cell);
    cell->label = arena_take_text(dataset->arena, params_label(subject, series->params));
    cell->higher_is_better = own && series->higher_is_better;
    cell->secondary = !own;
    cell->design = series->design == DESIGN_LOCKSTEP ? DESIGN_LOCKSTEP : DESIGN_INTERLEAVED;
    cell->series = series;
    cell->sequential = series->sequential || (dataset->settings.rounds == AUTOMATIC &&
                                              series->counted != series->counted_at_verdict);
    cell->verdicts = MAX(1, series->verdicts);
    cell->rows = rows;
    EACH (const char, name, series->variants) {
        Column *column = cell_column(dataset, cell, name);
        g_array_set_size(column->values, rows->len);
        for (guint i = 0; i < rows->len; i++)
            VALUE(column, i) = NAN;
    }
    return cell;
}

/* In the order in which they first appear. */
static CaseList *find_cases(const Series *series, GHashTable *by_name)
{
    CaseList *cases = list_new_owning(g_free);
    for (guint i = 0; i < series->samples->len; i++) {
        const Sample *sample = SAMPLE(series, i);
        for (guint j = 0; j < sample->count; j++) {
            Value value = sample->values[j];
            Case *found = g_hash_table_lookup(by_name, value.case_name);
            if (!found) {
                found = g_memdup2(&(Case){.name = value.case_name}, sizeof(Case));
                table_put(by_name, value.case_name, found);
                list_add(cases, found);
            }
            found->present[value.metric] |= value.value > 0;
        }
    }
    if (!cases->len)
        list_add(cases, g_memdup2(&(Case){.present[METRIC_OWN] = true}, sizeof(Case)));
    return cases;
}

static void fill_row(const Series *series, const Round *round, guint row, GHashTable *by_name)
{
    for (guint i = 0; i < round->samples; i++) {
        const Sample *sample = SAMPLE(series, round->first_sample + i);
        for (guint j = 0; j < sample->count; j++) {
            Value value = sample->values[j];
            const Case *owner = g_hash_table_lookup(by_name, value.case_name);
            if (owner->data[value.metric])
                VALUE(AT(owner->data[value.metric]->columns, sample->variant), row) = value.value;
        }
    }
}

static void add_series(Dataset *dataset, const Series *series, bool with_secondary)
{
    GArray *rows = arena_array(dataset->arena, sizeof(Row));
    for (guint i = 0; i < series->rounds->len; i++)
        if (is_usable(series, ROUND(series, i)))
            g_array_append_val(rows, ((Row){ROUND(series, i)->role, ROUND(series, i)->layout,
                                            ROUND(series, i)->start}));
    g_autoptr(GHashTable) by_name = g_hash_table_new(NULL, NULL);
    g_autoptr(CaseList) cases = find_cases(series, by_name);
    EACH (Case, each, cases)
        for (MetricId metric = 0; metric < METRIC_COUNT; metric++)
            if (each->present[metric] &&
                (metric == METRIC_OWN || (with_secondary && metric_info[metric].reported)))
                each->data[metric] = add_cell(dataset, series, each->name, metric, rows);
    for (guint i = 0, row = 0; i < series->rounds->len; i++)
        if (is_usable(series, ROUND(series, i)))
            fill_row(series, ROUND(series, i), row++, by_name);
}

Dataset *dataset_from_series(const Series *series)
{
    Dataset *dataset = dataset_new();
    add_series(dataset, series, false);
    return dataset;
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
        add_series(dataset, series, true);
    }
    return dataset;
}
