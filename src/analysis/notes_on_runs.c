#include "analysis/notes.h"

#include "analysis/collect.h"
#include "analysis/failures.h"
#include "analysis/steps.h"
#include "base/text.h"
#include "stats/distributions.h"

#include <math.h>

#define NOISE_FACTOR 3.0
#define LEAST_NOTABLE_NOISE 0.02
#define DRIFT_SIGNIFICANCE 0.01

enum { LISTED_CASES = 5, LEAST_FOR_NOISE = 5, LEAST_FOR_PATTERN = 8 };

void note_cases(Analysis *analysis, const char *kind, const char *lead, const Strings *cases,
                const char *advice)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < MIN(cases->len, LISTED_CASES); i++)
        g_string_append_printf(list, "%s%s", i ? "; " : "", AT(cases, i));
    if (cases->len > LISTED_CASES)
        g_string_append_printf(list, "; and %u more", cases->len - LISTED_CASES);
    if (cases->len)
        notes_add(analysis->arena, analysis->notes, kind, "%s: %s.%s%s", lead, list->str,
                  *advice ? " " : "", advice);
}

static void note_failed_runs(Analysis *analysis, const Series *series, const char *label,
                             const char *variant)
{
    BadRuns bad = series_bad_runs(series, variant);
    if (bad.count)
        notes_append(analysis->arena, analysis->notes, "failed-runs",
                     arena_printf(analysis->arena,
                                  "%d of %d runs of %s on %s gave no result. The last time, %s",
                                  bad.count, bad.runs, variant, label, bad.problem));
}

/* How many of the variant's valid runs printed `*hash`, which the first sets if it is 0. */
static int count_outputs(const Series *series, const char *variant, uint64_t *hash, int *runs)
{
    int position = strings_index(series->variants, variant), equal = 0;
    *runs = 0;
    for (guint i = 0; i < series->samples->len; i++) {
        const Sample *sample = SAMPLE(series, i);
        if (sample->variant != position || sample->status != RUN_OK)
            continue;
        *hash = *hash || *runs ? *hash : sample->output_hash;
        equal += sample->output_hash == *hash;
        ++*runs;
    }
    return equal;
}

static bool output_differs(const Comparison *comparison)
{
    uint64_t hash = 0;
    int runs = 0,
        equal = count_outputs(comparison->cell->series, comparison->baseline->name, &hash, &runs);
    if (runs < 2 || equal < runs)
        return false;
    uint64_t own = 0;
    equal = count_outputs(comparison->cell->series, comparison->variant->name, &own, &runs);
    return runs && (own != hash || equal < runs);
}

static double noise_of(const Measurement *measurement)
{
    return measurement->summary.n >= LEAST_FOR_NOISE
               ? measurement->summary.sd / fabs(measurement->summary.mean)
               : (double)NAN;
}

static void note_noise(Analysis *analysis)
{
    g_autoptr(GArray) levels = g_array_new(false, false, sizeof(double));
    EACH (const Finding, finding, analysis->findings)
        EACH (const Measurement, measurement, finding->measurements)
            if (isfinite(noise_of(measurement)))
                g_array_append_val(levels, ((double){noise_of(measurement)}));
    /* The lower median, so that of two the quieter is the usual one. */
    g_array_append_val(levels, ((double){0}));
    double usual = median(DOUBLES(levels), levels->len);
    g_autoptr(Strings) cases = strings_new();
    EACH (const Finding, finding, analysis->findings)
        EACH (const Measurement, measurement, finding->measurements)
            if (levels->len > 2 &&
                noise_of(measurement) > fmax(NOISE_FACTOR * usual, LEAST_NOTABLE_NOISE))
                strings_addf(cases, "%s on %s (%.1f%%)", measurement->name, finding->cell->label,
                             100 * noise_of(measurement));
    g_autofree char *lead =
        g_strdup_printf("These vary from run to run far more than the usual %.1f%%", 100 * usual);
    note_cases(analysis, "noisy", lead, cases, "");
}

/* The change from the first run to the last, if a straight line shows one; else 0. */
static double drift_of(const Measurement *measurement)
{
    const Column *column = measurement->column;
    double n = column->values->len, covariance = 0, position_squares = n * (n * n - 1) / 12;
    if (n < LEAST_FOR_PATTERN)
        return 0;
    for (guint i = 0; i < column->values->len; i++)
        covariance += (i - (n - 1) / 2) * (VALUE(column, i) - measurement->summary.mean);
    double r = covariance / (sqrt(position_squares * (n - 1)) * measurement->summary.sd);
    double drift = covariance / position_squares * (n - 1) / measurement->summary.mean;
    return fabs(drift) > 0.005 && isfinite(r) &&
                   t_two_sided_p(r * sqrt((n - 2) / fmax(1 - r * r, 0)), n - 2) < DRIFT_SIGNIFICANCE
               ? drift
               : 0;
}

static void check_server_load(const CellData *cell, const char *label, Strings *client_bound,
                              Strings *idle)
{
    const double least_busy = 0.4, idle_share = 0.001;
    double client = 0, server = 0, wall = 0;
    for (guint i = 0; i < cell->series->samples->len; i++) {
        const Sample *sample = SAMPLE(cell->series, i);
        if (!isnan(sample_get(sample, METRIC_SERVER_CPU_TIME))) {
            client += sample_get(sample, METRIC_CPU_TIME);
            server += sample_get(sample, METRIC_SERVER_CPU_TIME);
            wall += sample_get(sample, METRIC_WALL_TIME);
        }
    }
    if (client > server && client > least_busy * wall)
        strings_addf(client_bound, "%s (%.0f%%)", label, 100 * client / (client + server));
    else if (server < idle_share * wall)
        strings_add(idle, label);
}

/* Each is named, however many there are. */
static void note_missing_cases(Analysis *analysis)
{
    EACH (const VariantResult, variant, analysis->variants) {
        g_autoptr(Strings) cases = strings_new();
        EACH (const Finding, finding, analysis->findings) {
            const CellData *cell = finding->cell;
            const Column *own = FIND(cell->columns, variant, variant->name);
            if (variant->error || !cell->series || !cell->case_name || cell->further || !own)
                continue;
            int rounds = 0, gaps = column_gaps(cell, own, &rounds);
            if (gaps == rounds)
                strings_add(cases, cell->label);
            else if (gaps > series_bad_runs(cell->series, own->variant).count)
                strings_addf(cases, "%s (in %d of %d rounds)", cell->label, gaps, rounds);
        }
        g_autofree char *list = strings_join(cases, "; ");
        if (cases->len)
            notes_add(analysis->arena, analysis->notes, "missing-cases",
                      "%s has no result for these benchmarks: %s.", variant->name, list);
    }
}

void notes_on_runs(Analysis *analysis)
{
    g_autoptr(Strings) differing = strings_new(), stepping = strings_new(),
                       drifting = strings_new(), client_bound = strings_new(), idle = strings_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    EACH (const Finding, finding, analysis->findings) {
        const CellData *cell = finding->cell;
        EACH (const Measurement, measurement, finding->measurements) {
            double step = steps_size(measurement->column),
                   drift = cell->rows ? 0 : drift_of(measurement);
            if (step > 0)
                strings_addf(stepping, "%s on %s (%.1f%%)", measurement->name, cell->label,
                             100 * step);
            if (drift != 0)
                strings_addf(drifting, "%s on %s (%+.1f%%)", measurement->name, cell->label,
                             100 * drift);
        }
        if (!cell->series || !table_put(seen, cell->series, NULL))
            continue;
        g_autofree char *label = params_label(cell->workload, cell->params);
        EACH (const VariantResult, variant, analysis->variants)
            if (!variant->error && strings_have(cell->series->variants, variant->name))
                note_failed_runs(analysis, cell->series, label, variant->name);
        if (!cell->series->simulated)
            check_server_load(cell, label, client_bound, idle);
        EACH (const Comparison, comparison, finding->comparisons)
            if (!cell->case_name && output_differs(comparison))
                strings_addf(differing, "%s from %s on %s", comparison->variant->name,
                             comparison->baseline->name, label);
    }
    note_cases(
        analysis, "output-differs", "The output differs", differing,
        "They may not be doing the same work, unless the program prints its own path or the time.");
    note_cases(analysis, "client-bound",
               "The load generator took most of the CPU time, and may be the bottleneck",
               client_bound, "Differences between the servers may look smaller than they are.");
    note_cases(analysis, "idle-server", "The server did next to no work", idle,
               "Does the run reach it, at $PORT?");
    note_cases(analysis, "steps", "Results move in steps, as with a coarse timer", stepping,
               "Smaller differences can hide or be magnified; make each run longer.");
    note_cases(analysis, "drift", "The values drift from the first run to the last", drifting,
               "The machine may have changed as much between the variants.");
    note_noise(analysis);
    note_missing_cases(analysis);
}
