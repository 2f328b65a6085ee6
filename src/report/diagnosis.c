#include "report/diagnosis.h"

#include <math.h>

static const char *percent(Arena *arena, double fraction)
{
    return isnan(fraction)
               ? "an unknown size"
               : arena_printf(arena, "about %.*f%%", fraction < 0.01 ? 2 : 1, 100 * fraction);
}

Report *report_diagnosis(Arena *arena, const CheckupList *checkups, const Noise *noise)
{
    Report *report = report_new(arena);
    guint working = 0;
    EACH (const Checkup, checkup, checkups)
        working += !checkup->problem;
    report_add(report, BLOCK_ANSWER,
               "%u of %u tools work. In a minute this machine can resolve a change of %s.", working,
               checkups->len, percent(arena, fmin(noise->sliced, noise->in_turns)));
    report_add(report, BLOCK_HEADING, "Tools");
    json_t *tools = json_array();
    Block *table = report_start_table(report, "tool", "state", "Debian package", NULL);
    EACH (const Checkup, checkup, checkups) {
        table_start_row(report, table);
        table_add(report, table, TONE_PLAIN, "%s", checkup->name);
        table_add(report, table, checkup->problem ? TONE_BAD : TONE_GOOD, "%s",
                  checkup->problem ? "does not work" : "works");
        table_add(report, table, TONE_PLAIN, "%s",
                  checkup->problem && checkup->package ? checkup->package : "");
        json_append(tools, json_pack("{so sb so so}", "name", json_text(checkup->name), "works",
                                     !checkup->problem, "error", json_text(checkup->problem),
                                     "package", json_text(checkup->package)));
    }
    EACH (const Checkup, checkup, checkups)
        if (checkup->problem)
            report_add(report, BLOCK_NOTE, "%s: %s", checkup->name, checkup->problem);
    report_add(report, BLOCK_HEADING, "Noise");
    report_add(report, BLOCK_NOTE, "One run of a busy loop varies by %s (one SD).",
               percent(arena, noise->run_sd));
    report_add(report, BLOCK_NOTE,
               "A minute resolves a change of %s where runs take turns in slices, and of %s where "
               "they must take whole turns. Layout luck comes on top.",
               percent(arena, noise->sliced), percent(arena, noise->in_turns));
    EACH (const char, cause, noise->causes)
        report_add(report, BLOCK_NOTE, "%s", cause);
    report_set_data(report,
                    json_pack("{ss si so s{so so so so}}", "format", "buildoff-doctor", "version",
                              1, "tools", tools, "noise", "run_sd", json_number(noise->run_sd),
                              "lockstep", json_number(noise->sliced), "interleaved",
                              json_number(noise->in_turns), "causes", json_strings(noise->causes)));
    return report;
}
