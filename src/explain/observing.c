#include "explain/observing.h"

#include "base/progress.h"
#include "base/units.h"

bool round_is_valid(const Series *series, const Round *round)
{
    bool valid = series_counts(series, round) && round->samples == series->variants->len;
    for (guint i = 0; i < round->samples; i++)
        valid &= SAMPLE(series, round->first_sample + i)->status == RUN_OK;
    return valid;
}

int rounds_valid(const Series *series)
{
    int valid = 0;
    for (guint i = 0; i < series->rounds->len; i++)
        valid += round_is_valid(series, ROUND(series, i));
    return valid;
}

static bool is_hopeless(const Series *series, int tries)
{
    for (guint back = 1; back <= (guint)tries; back++)
        if (back > series->rounds->len ||
            round_is_valid(series, ROUND(series, series->rounds->len - back)))
            return false;
    return true;
}

typedef struct {
    Observing wanted;
    Strings *cases; /* or NULL */
} Goal;

static void review(void *data, const CellStateList *cells, CellState *cell)
{
    const Goal *goal = data;
    const Observing *wanted = &goal->wanted;
    cell->open_cases = goal->cases;
    int valid = rounds_valid(cell->series);
    cell->done = valid >= wanted->most || is_hopeless(cell->series, wanted->tries) ||
                 (valid >= wanted->least && cell->series->seconds >= wanted->seconds);
}

static void announce(void *data, const CellStateList *cells, const CellState *next)
{
    progress(PROGRESS_STATUS, "%s %s: round %d", ((const Goal *)data)->wanted.doing, next->label,
             rounds_valid(next->series) + 1);
}

const Series *observe(const Selection *selection, const Instrument *instrument, Observing wanted,
                      GError **error)
{
    const Cell *cell = selection->cell;
    g_autofree char *purpose =
        g_strdup_printf("%s %s for up to %d rounds", wanted.doing,
                        selection->case_name ? selection->case_name : "all", wanted.most);
    g_autoptr(Strings) cases = selection->case_name ? list_new() : NULL;
    if (cases)
        list_add(cases, selection->case_name);
    Task task = {.policy = {&(Goal){wanted, cases}, review, announce, NULL, 1, true},
                 .purpose = purpose,
                 .variants = selection->variants,
                 .cell = cell,
                 .instrument = instrument};
    const SeriesList *measured = experiment_measure(selection->experiment, &task, error);
    const Series *series = measured ? AT(measured, 0) : NULL;
    if (!series || !is_hopeless(series, wanted.tries))
        return series;
    guint last = series->samples->len - 1;
    while (last && SAMPLE(series, last)->status == RUN_OK)
        last--;
    fail(error, "while %s %s, %s gave no result: %s", wanted.doing, cell->label,
         AT(series->variants, SAMPLE(series, last)->variant), SAMPLE(series, last)->problem);
    return NULL;
}

int selection_position(const Selection *selection, int side)
{
    return MIN(side, (int)selection->variants->len - 1);
}

/* A benchmark runs for a set time, and does not say how often it went round in all. */
double selection_work(const Selection *selection, const Series *series, const Sample *sample)
{
    return !selection->case_name ? sample_get(sample, METRIC_WORK)
                                 : sample_get(sample, METRIC_WALL_TIME) /
                                       sample_get_case(sample, selection->case_name, METRIC_OWN) /
                                       unit_seconds(series->unit);
}
