#include "analysis/spending.h"

Spending spending_of(const Session *session)
{
    Spending spending = {0};
    EACH (const Series, series, session->series) {
        for (guint i = 0; i < series->rounds->len; i++) {
            const Round *round = ROUND(series, i);
            double running = round->seconds;
            for (Chore chore = 0; chore < CHORE_COUNT; chore++) {
                spending.chores[chore] += round->chore_seconds[chore];
                running -= round->chore_seconds[chore];
            }
            bool is_long = series_is_long(series, round) || round->kind == ROUND_EXTENDED;
            *(series_counts(series, round) ? &spending.counted
              : is_long                    ? &spending.long_runs
                                           : &spending.checks) += MAX(0, running);
            spending.total += round->seconds;
        }
    }
    return spending;
}
