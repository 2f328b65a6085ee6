#include "analysis/filtering.h"

#include "analysis/paired.h"

#include <math.h>

/* A false alarm costs only the time that the filter would have saved. */
#define FILTER_SIGNIFICANCE 0.01
#define LEAST_GAP 0.005

static bool is_filtered(const CellData *cell, guint row)
{
    return ROUND(cell->series, ROW(cell, row).round)->filtered;
}

static Estimate estimate_in(Pair pair, const GArray *rows, bool filtered)
{
    g_autofree double *logs = g_new(double, rows->len + 1);
    size_t count = 0;
    for (guint i = 0; i < rows->len; i++)
        if (is_filtered(pair.cell, g_array_index(rows, guint, i)) == filtered)
            logs[count++] = pair_log_ratio(pair, g_array_index(rows, guint, i));
    return estimate_trimmed(logs, count);
}

void filtering_check(CellData *cell)
{
    bool any = false;
    for (guint row = 0; row < cell->rows->len; row++)
        any |= is_filtered(cell, row);
    for (guint i = 1; any && i < cell->columns->len; i++) {
        Pair pair = {cell, AT(cell->columns, 0), AT(cell->columns, i)};
        g_autoptr(GArray) rows = pair_rows(pair, ROUND_MEASURE);
        Estimate gap =
            estimate_difference(estimate_in(pair, rows, true), estimate_in(pair, rows, false));
        cell->differs_alone |= fabs(gap.value) > LEAST_GAP && estimate_p(gap) < FILTER_SIGNIFICANCE;
    }
    for (guint row = 0; cell->differs_alone && row < cell->rows->len; row++)
        EACH (const Column, column, cell->columns)
            if (is_filtered(cell, row))
                VALUE(column, row) = NAN;
}
