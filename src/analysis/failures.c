#include "analysis/failures.h"

#include "analysis/collect.h"

#include <math.h>

int column_lapses(const CellData *cell, const Column *column, const Column *other)
{
    double least = NAN, most = NAN;
    int lapses = 0;
    for (guint row = 0; cell->series && row < cell->rows->len; row++) {
        least = fmin(least, row_value(cell, other, row, METRIC_FAILED_COMMANDS));
        most = fmax(most, row_value(cell, other, row, METRIC_FAILED_COMMANDS));
    }
    for (guint row = 0; least == most && row < cell->rows->len; row++)
        lapses += row_value(cell, column, row, METRIC_FAILED_COMMANDS) > most;
    return lapses;
}

int column_gaps(const CellData *cell, const Column *column, int *rounds)
{
    int gaps = *rounds = 0;
    for (guint row = 0; row < cell->rows->len; row++) {
        bool any = false;
        EACH (const Column, other, cell->columns)
            any |= !isnan(VALUE(other, row));
        *rounds += any;
        gaps += any && isnan(VALUE(column, row));
    }
    return gaps;
}

int column_failures(const CellData *cell, const Column *column)
{
    if (!cell->series || !column)
        return 0;
    /* One benchmark of a suite may fail in a run that is otherwise valid. */
    int gaps = cell->case_name ? column_gaps(cell, column, &(int){0}) : 0,
        bad = series_bad_runs(cell->series, column->variant).count;
    return MAX(gaps, bad);
}

static bool fails_more(int failures, int others)
{
    return failures > others && (!others || failures - others > sqrt(failures + others));
}

bool pair_variant_fails(Pair pair)
{
    return pair.baseline && (fails_more(column_failures(pair.cell, pair.variant),
                                        column_failures(pair.cell, pair.baseline)) ||
                             column_lapses(pair.cell, pair.variant, pair.baseline));
}

int column_timeouts(const CellData *cell, const Column *column)
{
    return cell->series && column ? series_bad_runs(cell->series, column->variant).timeouts : 0;
}

bool pair_baseline_fails(Pair pair)
{
    return pair.baseline && (fails_more(column_timeouts(pair.cell, pair.baseline),
                                        column_timeouts(pair.cell, pair.variant)) ||
                             column_lapses(pair.cell, pair.baseline, pair.variant));
}
