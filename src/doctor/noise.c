#include "doctor/doctor.h"

#include "analysis/collect.h"
#include "analysis/paired.h"
#include "base/cpus.h"
#include "base/files.h"
#include "experiment/experiment.h"

#include <math.h>
#include <stdlib.h>

#define BUSY_COMMAND "/bin/sh -c 'i=0; while [ $i -lt 50000 ]; do i=$((i + 1)); done'"
/* In standard errors: what gives a verdict nine times in ten. */
#define DETECTABLE 3.9
#define NOTABLE_STEAL 0.01

/* Compares a command with itself, and scales the error to a minute. */
static bool compare_with_itself(Design design, double seconds, Noise *noise, GError **error)
{
    g_autoptr(Study) study = study_new();
    study->folder = "/";
    study_add_workload(study, "noise");
    variant_set_commands(study, study_add_variant(study, "first"), NULL, NULL, BUSY_COMMAND);
    variant_set_commands(study, study_add_variant(study, "second"), NULL, NULL, BUSY_COMMAND);
    Question question = {.variants = arena_list(study->arena),
                         .workloads = arena_list(study->arena)};
    Plan plan = {
        .study = study,
        .settings = {.warmup = {.runs = 1}, .budget = seconds, .design = design, .seed = -1},
        .question = &question};
    g_autoptr(Store) store = store_open(NULL, error);
    if (!experiment_run(&plan, store, error))
        return false;
    if (!store->session->series->len)
        return fail(error, "/bin/sh does not run, so the noise cannot be measured");
    g_autoptr(Dataset) dataset = dataset_from_session(store->session);
    const CellData *cell = AT(dataset->cells, 0);
    Estimate estimate =
        pair_estimate((Pair){cell, AT(cell->columns, 0), AT(cell->columns, 1)}, ROUND_MEASURE)
            .trimmed;
    double least = cell->design == design
                       ? DETECTABLE * estimate.error * sqrt(cell->series->seconds / 60)
                       : (double)NAN;
    *(design == DESIGN_LOCKSTEP ? &noise->sliced : &noise->in_turns) = least;
    if (design == DESIGN_INTERLEAVED) {
        const Column *column = AT(cell->columns, 0);
        Summary summary = summarize(DOUBLES(column->values), column->values->len);
        noise->run_sd = summary.sd / summary.mean;
    }
    return true;
}

/* "" if it is missing. */
static const char *setting(Arena *arena, const char *name)
{
    g_autofree char *path = path_join("/sys/devices/system/cpu", name);
    char *text = arena_keep(arena, file_text(path), g_free);
    return text ? g_strstrip(text) : "";
}

static void find_causes(Arena *arena, Strings *causes, double load, double stolen_share)
{
    const char *governor = setting(arena, "cpu0/cpufreq/scaling_governor");
    if (!*governor)
        strings_add(
            causes,
            "The CPU's governor and turbo cannot be seen from here, as in most virtual machines.");
    else if (!g_str_equal(governor, "performance"))
        strings_addf(
            causes,
            "The governor is '%s', which changes the clock with the load; 'performance' does not.",
            governor);
    if (g_str_equal(setting(arena, "intel_pstate/no_turbo"), "0") ||
        g_str_equal(setting(arena, "cpufreq/boost"), "1"))
        strings_add(causes,
                    "Turbo is on, so the clock follows the temperature and the other cores.");
    if (g_str_equal(setting(arena, "smt/active"), "1"))
        strings_add(causes, "SMT is on, so work on a sibling CPU slows the one that is measured.");
    if (load > 0.5)
        strings_addf(causes, "The load was %.1f on %d CPUs: other programs are running.", load,
                     cpus_available());
    if (stolen_share > NOTABLE_STEAL)
        strings_addf(causes, "The hypervisor gave %.0f%% of the time to other guests.",
                     100 * stolen_share);
}

Noise *doctor_measure_noise(Arena *arena, double seconds, GError **error)
{
    Noise *noise = arena_make(arena, Noise);
    noise->causes = arena_take_list(arena, strings_new());
    double load = 0;
    getloadavg(&load, 1);
    CpuTimes before = cpus_times();
    if (!compare_with_itself(DESIGN_INTERLEAVED, seconds / 2, noise, error) ||
        !compare_with_itself(DESIGN_LOCKSTEP, seconds / 2, noise, error))
        return NULL;
    CpuTimes after = cpus_times();
    find_causes(arena, noise->causes, load,
                (after.stolen - before.stolen) / (after.all - before.all));
    return noise;
}
