#include "report/compose.h"

#include "base/text.h"
#include "report/parts.h"
#include "report/provenance.h"

#include <math.h>

enum { WIDEST_NAME = 22 };

static void compose_legend(Report *report)
{
    EACH (const VariantResult, variant, report->analysis->variants)
        report->short_names |=
            text_width(arena_take_text(report->arena, text_printable(variant->name, -1))) >
            WIDEST_NAME;
    for (guint i = 0; report->short_names && i < report->analysis->variants->len; i++) {
        const VariantResult *variant = AT(report->analysis->variants, i);
        report_add(report, BLOCK_NOTE, "%s is %s", report_name(report, variant->name),
                   variant->name);
    }
}

static void add_proofs(Report *report)
{
    const Analysis *analysis = report->analysis;
    const VariantResult *baseline = FIND(analysis->variants, name, analysis->baseline);
    if (!baseline || isnan(baseline->text_bytes))
        return;
    Block *table = report_add_table(report);
    table_add_heading(report, table, "variant", ALIGN_LEFT);
    table_add_heading(report, table, "code size", ALIGN_RIGHT);
    table_add_heading(report, table, "change", ALIGN_RIGHT);
    bool any_proof = false;
    EACH (const VariantResult, variant, analysis->variants)
        any_proof |= variant->lto || variant->pgo_functions || variant->bolt_functions;
    if (any_proof)
        table_add_heading(report, table, "proved", ALIGN_LEFT);
    EACH (const VariantResult, variant, analysis->variants) {
        if (variant->error || isnan(variant->text_bytes))
            continue;
        table_start_row(report, table);
        table_add(report, table, TONE_PLAIN, "%s", report_name(report, variant->name));
        table_add(report, table, TONE_PLAIN, "%s",
                  format_value(variant->text_bytes, baseline->text_bytes, "B").text);
        table_add(report, table, TONE_PLAIN, "%s",
                  variant == baseline
                      ? ""
                      : format_change(variant->text_bytes / baseline->text_bytes).text);
        g_autoptr(Strings) proofs = strings_new();
        if (variant->lto)
            strings_add(proofs, "LTO");
        if (variant->pgo_functions)
            strings_addf(proofs, "PGO (%d of %d functions ran)", variant->pgo_executed,
                         variant->pgo_functions);
        if (variant->bolt_functions)
            strings_addf(proofs, "BOLT (%d of %d functions ran)", variant->bolt_executed,
                         variant->bolt_functions);
        if (any_proof)
            table_add(report, table, TONE_PLAIN, "%s",
                      arena_take_text(report->arena, strings_join(proofs, ", ")));
    }
}

static void compose_builds(Report *report)
{
    const Analysis *analysis = report->analysis;
    const Session *session = analysis->dataset->session;
    if (!session || !session->study_name)
        return;
    report->closing = report_add(report, BLOCK_HEADING, session->installed ? "Variants" : "Builds");
    add_origins(report, analysis->variants);
    add_proofs(report);
    add_study_commands(report, session, report_workloads(report));
}

/* Failures that differ only in the name of the build's folder are spelt out once. */
static void compose_failures(Report *report)
{
    if (!analysis_has_failure(report->analysis))
        return;
    report_add(report, BLOCK_HEADING, "Failures");
    g_autoptr(GRegex) folder = g_regex_new("builds/[0-9a-f]{12}", G_REGEX_RAW, 0, NULL);
    g_autoptr(GHashTable) seen = table_new();
    EACH (const VariantResult, variant, report->analysis->variants) {
        if (!variant->error || variant->spared)
            continue;
        g_autofree char *cause =
            g_regex_replace_literal(folder, variant->error, -1, 0, "", 0, NULL);
        const char *first = g_hash_table_lookup(seen, cause);
        if (first) {
            report_add(report, BLOCK_NOTE, "%s failed in the same way as %s.", variant->name,
                       first);
            continue;
        }
        report_add(report, BLOCK_NOTE, "%s failed: %s", variant->name, variant->error);
        table_set(seen, cause, variant->name);
    }
    g_autoptr(Strings) spared = list_new();
    EACH (const VariantResult, variant, report->analysis->variants)
        if (variant->spared)
            list_add(spared, variant->name);
    if (spared->len)
        report_add(report, BLOCK_NOTE,
                   "Not built, because of that: %s. If the fault is only the baseline's, name "
                   "another with --baseline.",
                   arena_take_text(report->arena, strings_join(spared, ", ")));
}

static void compose_notes(Report *report)
{
    /* These are for the JSON only, since the page says the same in its place. */
    static const char *const said[] = {"unclear", "many-comparisons", NOTE_FORK_POINT,
                                       NOTE_DIVERGED, NULL};
    g_autoptr(NoteList) notes = list_new();
    EACH (const Note, note, report->analysis->notes)
        if (!g_strv_contains(said, note->kind))
            list_add(notes, note);
    report_add_notes(report, notes);
}

Report *report_compose(Analysis *analysis)
{
    Report *report = report_new(analysis->arena);
    report->analysis = analysis;
    report->analyses = arena_list(analysis->arena);
    list_add(report->analyses, analysis);
    compose_answer(report);
    compose_legend(report);
    compose_results(report);
    compose_course(report);
    compose_unclear(report);
    compose_failures(report);
    compose_notes(report);
    compose_builds(report);
    compose_method(report);
    add_how_to_repeat(report, analysis->dataset->session, analysis->dataset->command);
    compose_plots(report);
    return report;
}
