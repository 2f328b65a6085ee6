#include "report/timeline.h"

#include "analysis/drift.h"
#include "base/text.h"
#include "model/command_line.h"
#include "report/formats/renderers.h"
#include "report/provenance.h"
#include "report/timeline_plots.h"

#include <math.h>

enum {
    MOST_STEPS = 100,
    MOST_CANDIDATES = 12,
    MOST_UNSETTLED = 5,
    MOST_OVERALL = 10,
    MOST_PASSED_OVER = 20
};

static const char *word_for(const Change *change)
{
    return metric_verdict_word(change->track->unit, change->track->higher_is_better,
                               change_is_loss(change) ? VERDICT_WORSE : VERDICT_BETTER);
}

/* The worst loss, or else the largest gain. */
static const Change *most_telling(const ChangeList *changes)
{
    const Change *chosen = NULL;
    EACH (const Change, change, changes)
        if (!chosen || (change_is_loss(change) != change_is_loss(chosen)
                            ? change_is_loss(change)
                            : fabs(log(change->ratio.ratio)) > fabs(log(chosen->ratio.ratio))))
            chosen = change;
    return chosen;
}

static void append_step(GString *out, const Change *step)
{
    if (step->candidates->len > 1)
        g_string_append_printf(out, "one of %u commits up to %.*s", step->candidates->len,
                               SHORT_HASH, step->to->id);
    else
        g_string_append_printf(out, "%.*s (%s)", SHORT_HASH, step->to->id, step->to->subject);
    g_string_append_printf(out, " made %s %s: %s %s (95%% interval %s)", step->track->label,
                           word_for(step), step->track->metric,
                           format_change(step->ratio.ratio).text,
                           format_interval(step->ratio).text);
}

static guint count_places(const ChangeList *steps)
{
    guint places = 0;
    EACH (const Change, step, steps)
        places += !step_index || step->to != AT(steps, step_index - 1)->to;
    return places;
}

static guint count_passed_over(const Timeline *timeline)
{
    guint count = 0;
    EACH (const Commit, commit, timeline->commits)
        count += commit->problem != NULL;
    return count;
}

/* It speaks only for the part of the range that was measured. */
static void append_no_step(GString *out, const Timeline *timeline, bool some_are_open)
{
    const CommitList *commits = timeline->commits;
    const Change *whole = AT(timeline->levels, timeline->levels->len - 1);
    bool lacks_start = commits->len && AT(commits, 0)->problem,
         lacks_end = commits->len && AT(commits, commits->len - 1)->problem;
    if (lacks_start || lacks_end)
        g_string_append_printf(out, "Nothing is known of the %s of %s. ",
                               !lacks_end    ? "start"
                               : lacks_start ? "start and end"
                                             : "end",
                               timeline->range);
    g_string_append_printf(out, "No step was %s in ", some_are_open ? "confirmed" : "found");
    if (lacks_start || lacks_end)
        g_string_append_printf(out, "%.*s..%.*s", SHORT_HASH, whole->from->id, SHORT_HASH,
                               whole->to->id);
    else
        g_string_append(out, timeline->range);
}

static void append_answer(GString *out, const Timeline *timeline)
{
    guint places = count_places(timeline->steps), open = count_places(timeline->unsettled),
          passed_over = count_passed_over(timeline);
    if (!timeline->levels->len) {
        g_string_append_printf(out, "No two commits of %s could be measured.", timeline->range);
        return;
    }
    if (places) {
        g_string_append_printf(out, "%s has %u step%s%s", timeline->range, places, plural(places),
                               places == 1 ? ": "
                               : change_is_loss(most_telling(timeline->steps))
                                   ? " in speed; the worst: "
                                   : " in speed; the largest: ");
        append_step(out, most_telling(timeline->steps));
    } else {
        append_no_step(out, timeline, open);
        if (!isfinite(timeline->resolution))
            g_string_append(out, ", but there were too few rounds to rule any out");
        else if (timeline->resolution > 0)
            g_string_append_printf(out,
                                   ", and between the measured commits none above %.1f%% is likely",
                                   ceil(1000 * timeline->resolution) / 10);
    }
    g_autoptr(ChangeList) drifts = timeline_drifts(timeline);
    const Change *drift = places ? NULL : most_telling(drifts);
    if (drift)
        g_string_append_printf(
            out, ". Yet over the whole range %s got %s: %s %s (95%% interval %s)",
            drift->track->label, word_for(drift), drift->track->metric,
            format_change(drift->ratio.ratio).text, format_interval(drift->ratio).text);
    if (open)
        g_string_append_printf(out, ". %u %schange%s not settled", open, places ? "more " : "",
                               open == 1 ? " is" : "s are");
    if (passed_over)
        g_string_append_printf(out, ". %u commit%s could not be measured", passed_over,
                               plural(passed_over));
    g_string_append_c(out, '.');
}

static void add_change(Report *report, Block *table, const Change *change, Tone tone)
{
    table_add(report, table, TONE_PLAIN, "%s", change->track->label);
    table_add(report, table, tone, "%s", format_change(change->ratio.ratio).text);
    table_add(report, table, TONE_PLAIN, "%s", format_interval(change->ratio).text);
}

static void add_candidates(Report *report, const Change *step)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (step->candidates->len < 2) {
        report_add(report, BLOCK_NOTE, "%.*s is \"%s\"%s%.*s.", SHORT_HASH, step->to->id,
                   step->to->subject, step->merge ? ", merged by " : "", SHORT_HASH,
                   step->merge ? step->merge->id : "");
        return;
    }
    for (guint i = 0; i < MIN(step->candidates->len, MOST_CANDIDATES); i++) {
        const Commit *commit = AT(step->candidates, i);
        g_string_append_printf(text, "\n| %.*s %s%s", SHORT_HASH, commit->id, commit->subject,
                               commit->problem ? " (passed over)" : "");
    }
    report_add(report, BLOCK_NOTE, "The change at %.*s may come from any of these %u%s:%s",
               SHORT_HASH, step->to->id, step->candidates->len,
               step->candidates->len > MOST_CANDIDATES ? ", which the JSON lists in full" : "",
               text->str);
}

static void add_steps(Report *report, const ChangeList *steps, guint most, bool confirmed)
{
    Block *table = report_start_table(report, "commit", "workload", ">change", ">95% interval",
                                      "verdict", NULL);
    for (guint i = 0; i < MIN(steps->len, most); i++) {
        const Change *step = AT(steps, i);
        Tone tone = !confirmed ? TONE_PLAIN : change_is_loss(step) ? TONE_BAD : TONE_GOOD;
        table_start_row(report, table);
        table_add(report, table, TONE_PLAIN, "%.*s%s", SHORT_HASH, step->to->id,
                  step->candidates->len > 1 ? " or earlier" : "");
        add_change(report, table, step, tone);
        table_add(report, table, tone, "%s", confirmed ? word_for(step) : "unclear");
    }
    for (guint i = 0; i < MIN(steps->len, most); i++) {
        const Change *step = AT(steps, i), *previous = i ? AT(steps, i - 1) : NULL;
        if (!previous || step->to != previous->to || step->from != previous->from)
            add_candidates(report, step);
    }
    if (steps->len > most)
        report_add(report, BLOCK_NOTE, "The JSON has %u more.", steps->len - most);
}

static int larger_first(const void *first, const void *second)
{
    double a = fabs(log((*(const Change *const *)first)->ratio.ratio)),
           b = fabs(log((*(const Change *const *)second)->ratio.ratio));
    return (a < b) - (a > b);
}

static void add_overall(Report *report, const Timeline *timeline, const char *host)
{
    const Change *last = AT(timeline->levels, timeline->levels->len - 1);
    g_autoptr(ChangeList) changes = list_new();
    EACH (Change, level, timeline->levels)
        if (level->to == last->to)
            list_add(changes, level);
    list_sort(changes, larger_first);
    report_add(report, BLOCK_HEADING, "%sFrom %.*s to %.*s", host, SHORT_HASH, last->from->id,
               SHORT_HASH, last->to->id);
    Block *table =
        report_start_table(report, "workload", ">change", ">95% interval", "metric", NULL);
    for (guint i = 0; i < MIN(changes->len, MOST_OVERALL); i++) {
        const Track *track = AT(changes, i)->track;
        table_start_row(report, table);
        add_change(report, table, AT(changes, i), TONE_PLAIN);
        table_add(report, table, TONE_PLAIN, "%s, %s is better", track->metric,
                  track->higher_is_better ? "higher" : "lower");
    }
    if (changes->len > MOST_OVERALL)
        report_add(report, BLOCK_TEXT, "These are the largest of %u.", changes->len);
}

/* Only the first one's failure is quoted, since a broken stretch fails in one way. */
static void add_passed_over(Report *report, const Timeline *timeline, const char *host)
{
    guint count = 0, all = count_passed_over(timeline);
    EACH (const Commit, commit, timeline->commits) {
        if (!commit->problem || count++ >= MOST_PASSED_OVER)
            continue;
        if (count == 1)
            report_add(report, BLOCK_HEADING, "%sPassed over", host);
        report_add(report, BLOCK_NOTE, "%.*s (%s): %.*s", SHORT_HASH, commit->id, commit->subject,
                   count == 1 ? (int)strlen(commit->problem) : (int)strcspn(commit->problem, "\n"),
                   commit->problem);
    }
    if (all > MOST_PASSED_OVER)
        report_add(report, BLOCK_NOTE, "The JSON has %u more.", all - MOST_PASSED_OVER);
    if (all)
        report_add(report, BLOCK_TEXT,
                   "The same command tries them again, but for those that the compiler rejected; "
                   "--fresh tries all.");
}

static void add_method(Report *report, const Session *session, const char *host)
{
    const Timeline *timeline = session->timeline;
    guint working = 0;
    EACH (const Commit, commit, timeline->commits)
        working += commit->code && !commit->problem;
    report_add(report, BLOCK_HEADING, "%sMethod", host);
    add_machine(report, session->machine.host, &session->machine);
    report_add(report, BLOCK_NOTE,
               "The range has %d commit%s. %u were built and run, counting the one that it starts "
               "from. Each change comes from rounds that both commits shared, and each step was "
               "confirmed in fresh ones.",
               timeline->length, plural(timeline->length), working);
    report_add(report, BLOCK_NOTE, "Started %s.", session->started);
    report_add(
        report, BLOCK_NOTE,
        "A step is a change of more than %g%%.%s Steps that cancel between two measured commits do "
        "not show.",
        100 * session->settings.margin,
        timeline->steps->len && timeline->resolution > 0 && isfinite(timeline->resolution)
            ? arena_printf(report->arena,
                           " Between the other measured commits, none above %.1f%% is likely.",
                           ceil(1000 * timeline->resolution) / 10)
            : "");
}

/* How long a search needs cannot be told, since what it finds decides what it tries next. */
static void add_command_to_go_on(Report *report, const Session *session)
{
    const Settings *settings = &session->settings;
    g_autoptr(Strings) words = strings_copy(session->command);
    if (settings->rounds != AUTOMATIC)
        command_line_set(words, "--rounds", "auto");
    command_line_set(
        words, "--budget",
        arena_printf(report->arena, "%.0fm",
                     ceil(2 * settings_budget(&(Settings){.budget = settings->budget}) / 60)));
    report_add(report, BLOCK_TEXT, "A larger --budget goes on with them%s",
               session->command->len ? ":" : ".");
    if (session->command->len)
        report_add(report, BLOCK_COMMAND, "%s",
                   arena_take_text(report->arena, command_line_text(words)));
}

static void add_session(Report *report, const Session *session, const char *host)
{
    const Timeline *timeline = session->timeline;
    if (timeline->steps->len) {
        report_add(report, BLOCK_HEADING, "%sSteps: the commits that changed it", host);
        add_steps(report, timeline->steps, MOST_STEPS, true);
        if (!session->origin)
            report_add(report, BLOCK_TEXT, "'buildoff explain %.*s' shows where the time went.",
                       SHORT_HASH, most_telling(timeline->steps)->to->id);
    }
    if (timeline->unsettled->len) {
        report_add(report, BLOCK_HEADING, "%sNot settled", host);
        add_steps(report, timeline->unsettled, MOST_UNSETTLED, false);
        add_command_to_go_on(report, session);
    }
    if (timeline->levels->len)
        add_overall(report, timeline, host);
    if (timeline->is_history)
        plot_timeline(report, timeline, host);
    add_passed_over(report, timeline, host);
    report_add_notes(report, session->notes);
    add_method(report, session, host);
}

/* The hosts share all of this. */
static void add_provenance(Report *report, const Session *session, json_t *data)
{
    const CommitList *commits = session->timeline->commits;
    g_autoptr(Strings) names = TEXTS_OF(session->timeline->tracks, workload);
    report->closing = report_add(report, BLOCK_HEADING, "Builds");
    if (commits->len)
        report_add(report, BLOCK_TEXT, "Source: %s, from commit %s to commit %s.",
                   session->timeline->range, AT(commits, 0)->id, AT(commits, commits->len - 1)->id);
    const VariantResult *first = session->variants->len ? AT(session->variants, 0) : NULL;
    if (first && first->compiler && first->flags) {
        g_autoptr(GRegex) revision = regex_compile("^at \\w{40,}(, )?|, at \\w{40,}", NULL);
        g_autofree char *flags =
            g_regex_replace_literal(revision, first->flags, -1, 0, "", 0, NULL);
        report_add(report, BLOCK_TEXT, "Compiler: %s, with %s.", first->compiler,
                   *flags ? flags : OWN_FLAGS);
    }
    add_study_commands(report, session, names);
    add_how_to_repeat(report, session, session->command);
    json_merge(data, provenance_to_json(report->arena, session, session->command, names), NULL);
}

Report *report_timelines(Arena *arena, const HostRunList *runs)
{
    Report *report = report_new(arena);
    g_autoptr(GString) answer = g_string_new(NULL);
    json_t *data = json_object();
    NoteList *failures = arena_list(arena);
    EACH (const HostRun, run, runs) {
        g_string_append(answer, run_index ? " " : "");
        if (run->failure) {
            notes_add(arena, failures, "host-failed", "%s failed: %s", run->origin, run->failure);
            g_string_append_printf(answer, "%s failed.", run->origin);
            continue;
        }
        if (runs->len > 1)
            g_string_append_printf(answer, "On %s: ", run->origin);
        append_answer(answer, run->session->timeline);
        const Note *input = FIND(run->session->notes, kind, NOTE_INPUT_DIFFERS);
        if (input)
            g_string_append_printf(answer, " %s", input->message);
    }
    report_add(report, BLOCK_ANSWER, "%s", answer->str);
    json_merge(data,
               json_pack("{ss si so}", "format", "buildoff-report", "version", 1, "answer",
                         json_text(AT(report->blocks, 0)->text)),
               NULL);
    const Session *first = NULL;
    EACH (const HostRun, run, runs) {
        if (run->failure)
            continue;
        first = first ? first : run->session;
        json_t *members = timeline_to_json(run->session->timeline);
        json_set(members, "notes", notes_to_json(run->session->notes));
        json_merge(data, members, run->host);
        add_session(report, run->session,
                    runs->len > 1 ? arena_printf(arena, "%s: ", run->origin) : "");
    }
    json_merge(data,
               json_pack("{s[] s[] so}", "steps", "history", "notes", notes_to_json(failures)),
               NULL);
    report_add_notes(report, failures);
    if (first)
        add_provenance(report, first, data);
    report_set_data(report, data);
    return report;
}
