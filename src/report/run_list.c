#include "report/run_list.h"

#include "base/text.h"
#include "model/command_line.h"
#include "report/hosts.h"
#include "report/parts.h"
#include "report/timeline.h"
#include "study/passwords.h"

enum { MOST_COMMITS = 3 };

typedef struct {
    Report *report;
    json_t *runs;
    const char *path;
} Listing;

/* Its own report's headline. */
static const char *answer_of(Arena *arena, const HostRunList *runs, const Session *session)
{
    EACH (const HostRun, run, runs)
        if (run->session && run->session->timeline)
            return report_answer(report_timelines(arena, runs));
    Question question = session ? question_of(arena, session) : (Question){0};
    Fleet *fleet = fleet_gather(arena, runs, true, NULL);
    fleet_analyse(fleet, &question);
    if (fleet->analyses->len != 1 || fleet->failures->len)
        return report_answer(report_fleet(fleet));
    Report *report = report_new(arena);
    report->analysis = AT(fleet->analyses, 0);
    compose_answer(report);
    return report_answer(report);
}

static bool add_run(void *data, int number, const HostRunList *runs)
{
    const Listing *listing = data;
    g_autoptr(Arena) arena = arena_new();
    const Session *session = NULL;
    EACH (HostRun, run, runs) {
        run->file = listing->path;
        session_learn_passwords(run->session);
        session = session ? session : run->session;
    }
    Strings *variants = arena_list(arena), *commits = arena_take_list(arena, strings_new());
    for (guint i = 0; session && !session->timeline && i < session->variants->len; i++) {
        const VariantResult *variant = AT(session->variants, i);
        list_add(variants, variant->name);
        if (variant->commit)
            strings_include(commits, arena_printf(arena, "%.*s%s", SHORT_HASH, variant->commit,
                                                  variant->dirty ? " with edits" : ""));
    }
    const char *started = session && *session->started ? session->started : NULL,
               *answer = answer_of(arena, runs, session),
               *command =
                   session ? arena_take_text(arena, command_line_text(session->command)) : NULL;

    report_add(listing->report, BLOCK_HEADING, "Run %d%s%s%s%s", number, started ? ", " : "",
               started ? started : "", commits->len ? ", of " : "",
               arena_take_text(arena, strings_join_some(commits, MOST_COMMITS)));
    if (command)
        report_add(listing->report, BLOCK_COMMAND, "%s", command);
    report_add(listing->report, BLOCK_TEXT, "%s", answer);
    json_append(listing->runs,
                json_pack("{si so so so so}", "run", number, "started", json_text(started),
                          "command_line", json_text(command), "variants", json_strings(variants),
                          "answer", json_text(answer)));
    return false;
}

Report *report_stored_runs(Arena *arena, ResultsFile *file, const char *path)
{
    Listing listing = {report_new(arena), json_array(), path};
    report_set_data(listing.report, json_pack("{ss si so}", "format", "buildoff-runs", "version", 1,
                                              "runs", listing.runs));
    Block *answer = report_add(listing.report, BLOCK_ANSWER, "No run has results yet.");
    results_file_search(file, false, add_run, &listing);
    size_t count = json_array_size(listing.runs);
    if (count)
        answer->text = arena_printf(
            arena, "%zu run%s stored. 'buildoff report --run N' reports one as it was then.", count,
            count == 1 ? " is" : "s are");
    return listing.report;
}
