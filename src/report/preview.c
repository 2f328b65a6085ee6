#include "report/preview.h"

#include "base/text.h"

#include <math.h>

static json_t *add_builds(Report *report, const Preview *preview)
{
    const Study *study = preview->plan->study;
    json_t *list = json_array();
    report_add(report, BLOCK_HEADING, study->build ? "Builds" : "Variants");
    Block *table = study->build
                       ? report_start_table(report, "variant", "state", "compiler", "with", NULL)
                       : report_start_table(report, "variant", "state", "with", NULL);
    EACH (const PlannedBuild, build, preview->builds) {
        g_autofree char *training = strings_join(build->pgo->len ? build->pgo : build->bolt, ", ");
        table_start_row(report, table);
        table_add(report, table, TONE_PLAIN, "%s", build->name);
        table_add(report, table, build->problem ? TONE_BAD : TONE_PLAIN, "%s",
                  build->problem  ? "would fail"
                  : build->cached ? "cached"
                  : study->build  ? "to build"
                                  : "installed");
        if (study->build)
            table_add(report, table, TONE_PLAIN, "%s", build->compiler);
        table_add(report, table, TONE_PLAIN, "%s%s%s", build->flags,
                  *training ? ", profiled on " : "", training);
        json_append(list, json_pack("{so sb so so so}", "name", json_text(build->name), "cached",
                                    build->cached, "compiler", json_text(build->compiler), "flags",
                                    json_text(build->flags), "error", json_text(build->problem)));
    }
    EACH (const PlannedBuild, build, preview->builds)
        if (build->problem)
            report_add(report, BLOCK_NOTE, "%s: %s", build->name, build->problem);
    EACH (const char, doubt, preview->doubts)
        report_add(report, BLOCK_NOTE, "%s", doubt);
    const char *const steps[][2] = {{"source", study->build ? study->source : NULL},
                                    {"configure", study->configure},
                                    {"build", study->build},
                                    {"check", study->check}};
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
        if (steps[i][1])
            report_add(report, BLOCK_NOTE, "%s: %s", steps[i][0], steps[i][1]);
    return list;
}

static json_t *add_workload(Report *report, const Workload *workload, bool measured)
{
    report_add(report, BLOCK_HEADING, "Workload %s%s", workload->name,
               measured ? "" : ", only for training");
    json_t *services = json_array(), *params = json_object(),
           *object = json_pack("{so sb sn sn sn sn so}", "name", json_text(workload->name),
                               "measured", measured, SETUP_NAME, SERVER_NAME, PREPARE_NAME,
                               CLIENT_NAME, "services", services);
    EACH (const ProcessSpec, process, workload->processes) {
        bool has_own_key =
            (process->role != ROLE_SERVICE || g_str_equal(process->name, SERVER_NAME));
        if (has_own_key)
            json_set(object, process->name, json_text(process->command));
        else
            json_append(services, json_pack("{so so}", "name", json_text(process->name), "start",
                                            json_text(process->command)));
        report_add(report, BLOCK_NOTE, "%s%s: %s", has_own_key ? "" : "service ", process->name,
                   process->command);
    }
    EACH (const Sweep, sweep, workload->sweeps) {
        report_add(report, BLOCK_NOTE, "with %s as %s", sweep->name,
                   arena_take_text(report->arena, strings_join(sweep->values, ", ")));
        json_set(params, sweep->name, json_strings(sweep->values));
    }
    json_set(object, "params", params);
    return object;
}

Report *report_preview(Arena *arena, const Preview *preview)
{
    Report *report = report_new(arena);
    const Settings *settings = &preview->plan->settings;
    guint cached = 0, count = preview->builds->len;
    EACH (const PlannedBuild, build, preview->builds)
        cached += build->cached && !build->problem;
    const char *failing =
        preview->failures ? arena_printf(arena, " %d would fail.", (int)preview->failures) : "";
    const char *built =
        preview->plan->study->build
            ? arena_printf(arena, "%u of %u variant%s", count - cached - (guint)preview->failures,
                           count, plural(count))
            : "nothing";
    report_add(
        report, BLOCK_ANSWER, "A run would build %s, and measure %u workload%s for %s.%s", built,
        preview->workloads->len, plural(preview->workloads->len),
        settings->rounds == AUTOMATIC
            ? arena_printf(arena, "at most %s", format_duration(settings_budget(settings)).text)
            : arena_printf(arena, "%d round%s", settings->rounds, plural(settings->rounds)),
        failing);
    json_t *builds = add_builds(report, preview), *workloads = json_array();
    EACH (const Workload, workload, preview->workloads)
        json_append(workloads, add_workload(report, workload, true));
    EACH (const Workload, workload, preview->only_training)
        json_append(workloads, add_workload(report, workload, false));
    report_set_data(report, json_pack("{ss si so so}", "format", "buildoff-preview", "version", 1,
                                      "variants", builds, "workloads", workloads));
    return report;
}
