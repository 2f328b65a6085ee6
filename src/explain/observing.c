#include "explain/observing.h"

#include "base/progress.h"

bool round_is_valid(const Series *series, const Round *round)
{
    bool valid = series_counts(series, round) && round->samples == series->variants->len;
    for (guint i = 0; i < round->samples; i++)
        valid &= SAMPLE(series, round->first_sample + i)->status == RUN_OK;
    return valid;
}

static int count_valid(const Series *series)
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

static void review(void *data, const CellStateList *cells, CellState *cell)
{
    const Observing *wanted = data;
    int valid = count_valid(cell->series);
    cell->done = valid >= wanted->most || is_hopeless(cell->series, wanted->tries) ||
                 (valid >= wanted->least && cell->series->seconds >= wanted->seconds);
}

static void announce(void *data, const CellStateList *cells, const CellState *next)
{
    const Observing *wanted = data;
    progress(PROGRESS_STATUS, "%s %s: round %d", wanted->doing, next->label,
             count_valid(next->series) + 1);
}

const Series *observe(Experiment *experiment, const Cell *cell, const Strings *variants,
                      const Instrument *instrument, Observing wanted, GError **error)
{
    g_autofree char *purpose = g_strdup_printf("%s for up to %d rounds", wanted.doing, wanted.most);
    Task task = {{&wanted, review, announce, NULL, wanted.least, true},
                 purpose,
                 variants,
                 cell,
                 instrument,
                 false,
                 false};
    const SeriesList *measured = experiment_measure(experiment, &task, error);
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
