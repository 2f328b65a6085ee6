#include "report/explanation.h"

#include "base/text.h"
#include "report/explanation_parts.h"
#include "report/formats/renderers.h"
#include "report/provenance.h"

enum { MOST_LABELS = 4 };

static const char *const lto_words[] = {"unknown", "no", "partly", "yes"};

static json_t *suggestions_to_json(const SuggestionList *suggestions)
{
    json_t *list = json_array();
    EACH (const Suggestion, suggestion, suggestions) {
        const Function *function = suggestion->function;
        json_t *object =
            json_pack("{so so si sI si so sb}", "name", json_text(function->name), "file",
                      json_text(function->file), "line", function->line, "bytes",
                      (json_int_t)suggestion->bytes, "sites", suggestion->sites, "main_caller",
                      json_text(suggestion->main_caller->name), "patched", suggestion->patched);
        json_set(
            object, "header",
            json_text(suggestion->move && suggestion->patched ? suggestion->move->header : NULL));
        json_set(object, "reason", json_text(suggestion->why_not));
        if (!suggestion->cold)
            json_object_update_new(object,
                                   json_pack("{sI so ss}", "calls", (json_int_t)suggestion->calls,
                                             "instructions_per_call",
                                             json_number(suggestion->instructions_per_call),
                                             "lto_inlines", lto_words[suggestion->lto]));
        json_append(list, object);
    }
    return list;
}

static void add_suggestions(Report *report, Block *table, const SuggestionList *suggestions)
{
    EACH (const Suggestion, suggestion, suggestions) {
        const Function *function = suggestion->function;
        table_start_row(report, table);
        table_add(report, table, TONE_PLAIN, "%s%s", function->name,
                  suggestion->patched ? " *" : "");
        table_add(report, table, TONE_PLAIN, "%s",
                  report_place(report, function->file, function->line, false));
        table_add(report, table, TONE_PLAIN, "%" G_GUINT64_FORMAT, suggestion->bytes);
        if (suggestion->cold) {
            table_add(report, table, TONE_PLAIN, "%d", suggestion->sites);
            table_add(report, table, TONE_PLAIN, "%s", suggestion->main_caller->name);
        } else {
            table_add(report, table, TONE_PLAIN, "%.0f", suggestion->calls);
            table_add(report, table, TONE_PLAIN, "%.0f", suggestion->instructions_per_call);
            table_add(report, table, TONE_PLAIN, "%s", lto_words[suggestion->lto]);
        }
    }
}

static const VariantResult *patched_variant(const Advice *advice)
{
    return AT(advice->verdict->variants, advice->verdict->variants->len - 1);
}

/* Of the patch with `other`, which may be NULL. The report owns the list. */
static ComparisonList *patch_comparisons(Report *report, const Advice *advice, const Variant *other)
{
    ComparisonList *comparisons = arena_list(report->arena);
    for (guint i = 0; other && advice->verdict && i < advice->verdict->findings->len; i++)
        EACH (Comparison, comparison, AT(advice->verdict->findings, i)->comparisons)
            if (g_str_equal(comparison->variant->name, patched_variant(advice)->name) &&
                g_str_equal(comparison->baseline->name, other->name))
                list_add(comparisons, comparison);
    return comparisons;
}

static double code_bytes(const Advice *advice, const Variant *variant)
{
    const VariantResult *result =
        variant && advice->verdict ? FIND(advice->verdict->variants, name, variant->name) : NULL;
    return result ? result->text_bytes : (double)NAN;
}

static json_t *verdict_to_json(Report *report, const Advice *advice)
{
    json_t *list = json_array();
    const Variant *const others[] = {advice->variant, advice->with_lto};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        const ComparisonList *comparisons = patch_comparisons(report, advice, others[i]);
        EACH (const Comparison, comparison, comparisons) {
            const CellData *cell = comparison->cell;
            json_t *object = json_pack(
                "{so sb so so so so ss}", "baseline", json_text(others[i]->name), "lto", i > 0,
                "workload", json_text(cell->workload), "params", params_to_json(cell->params),
                "case", json_text(cell->case_name), "metric", json_text(cell->metric), "verdict",
                verdict_names[comparison->verdict]);
            json_object_update_new(object, ratio_to_json(comparison->ratio));
            json_append(list, object);
        }
    }
    return json_pack(
        "{so so so so}", "comparisons", list, "baseline_text_bytes",
        json_number(code_bytes(advice, advice->variant)), "text_bytes",
        json_number(advice->verdict ? patched_variant(advice)->text_bytes : (double)NAN),
        "lto_text_bytes", json_number(code_bytes(advice, advice->with_lto)));
}

/* " Against default it is faster on sort; unclear on calls." */
static const char *describe_verdicts(Report *report, const Advice *advice, const Variant *other)
{
    const ComparisonList *comparisons = patch_comparisons(report, advice, other);
    g_autoptr(Strings) parts = strings_new();
    static const Verdict order[] = {VERDICT_BETTER, VERDICT_WORSE, VERDICT_SAME, VERDICT_UNCLEAR};
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++) {
        g_autoptr(Strings) labels = list_new();
        const char *word = NULL;
        EACH (const Comparison, comparison, comparisons)
            if (comparison->verdict == order[i]) {
                word = verdict_word(comparison);
                list_add(labels, comparison->cell->label);
            }
        if (word)
            strings_addf(parts, "%s%s on %s", order[i] == VERDICT_SAME ? "the " : "", word,
                         arena_take_text(report->arena, strings_join_some(labels, MOST_LABELS)));
    }
    return parts->len ? arena_printf(report->arena, " Against %s it is %s.", other->name,
                                     arena_take_text(report->arena, strings_join(parts, "; ")))
                      : "";
}

static void add_answer(Report *report, const Advice *advice)
{
    guint to_inline = advice->to_inline->len, moved = 0, patched = 0;
    const SuggestionList *lists[] = {advice->to_inline, advice->to_cool};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        EACH (const Suggestion, suggestion, lists[i]) {
            patched += suggestion->patched;
            moved += suggestion->patched && suggestion->move;
        }
    const char *outcome = " That is a guess until it is measured.";
    if (advice->verdict) {
        double before = code_bytes(advice, advice->variant),
               after = patched_variant(advice)->text_bytes;
        outcome = arena_printf(
            report->arena,
            " The patch has %u of them, of which %u move%s into a header.%s%s It changes "
            "the size of the code by %+.0f bytes, or %s.",
            patched, moved, moved == 1 ? "s" : "",
            describe_verdicts(report, advice, advice->variant),
            describe_verdicts(report, advice, advice->with_lto), after - before,
            format_change(after / before).text);
    }
    report_add(report, BLOCK_ANSWER,
               "In %s, %u function%s may be worth inlining and %u worth marking cold.%s",
               advice->variant->name, to_inline, plural(to_inline), advice->to_cool->len, outcome);
}

static void add_patch(Report *report, const Advice *advice, const char *path)
{
    report_add(report, BLOCK_HEADING, "The patch");
    Block *table = report_start_table(report, "workload", "against", ">change", ">95% interval",
                                      "verdict", NULL);
    const Variant *const others[] = {advice->variant, advice->with_lto};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        const ComparisonList *comparisons = patch_comparisons(report, advice, others[i]);
        EACH (const Comparison, comparison, comparisons) {
            Tone tone = verdict_tone(comparison->verdict);
            table_start_row(report, table);
            table_add(report, table, TONE_PLAIN, "%s: %s", comparison->cell->label,
                      comparison->cell->metric);
            table_add(report, table, TONE_PLAIN, "%s", others[i]->name);
            table_add(report, table, tone, "%s", format_change(comparison->ratio.ratio).text);
            table_add(report, table, TONE_PLAIN, "%s", format_interval(comparison->ratio).text);
            table_add(report, table, tone, "%s", verdict_word(comparison));
        }
    }
    report_add(
        report, BLOCK_TEXT,
        "%s has the advice marked *. It builds, the workloads pass, and none was seen to get "
        "worse. To measure it for longer, add this under 'variants:' and run the study:",
        path);
    report_add(report, BLOCK_CODE, "%s", advice->variant_lines);
    bool moves = false;
    EACH (const Suggestion, suggestion, advice->to_inline)
        moves |= suggestion->patched && suggestion->move;
    if (moves)
        report_add(report, BLOCK_TEXT,
                   "Read it before you ship it. A body in a header is compiled into every program "
                   "that includes that, "
                   "with that program's options, and no other definition can take its place.");
}

static void add_reasons(Report *report, const Advice *advice)
{
    const SuggestionList *lists[] = {advice->to_inline, advice->to_cool};
    bool any = false;
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        EACH (const Suggestion, suggestion, lists[i]) {
            if (suggestion->why_not && !any)
                report_add(report, BLOCK_HEADING, "Not in the patch");
            if (suggestion->why_not)
                report_add(report, BLOCK_NOTE, "%s: %s.", suggestion->function->name,
                           suggestion->why_not);
            any |= suggestion->why_not != NULL;
        }
}

Report *report_advice(const Advice *advice, const char *patch_path)
{
    Report *report = report_new(advice->arena);
    add_answer(report, advice);
    if (advice->to_inline->len) {
        report_add(report, BLOCK_HEADING, "To inline: small, and called very often");
        add_suggestions(report,
                        report_start_table(report, "function", "at", ">bytes", ">calls",
                                           ">instr. each", "LTO does", NULL),
                        advice->to_inline);
    }
    if (advice->to_cool->len) {
        report_add(report, BLOCK_HEADING, "To mark cold: never run, but called from hot functions");
        add_suggestions(report,
                        report_start_table(report, "function", "at", ">bytes to leave", ">sites",
                                           "hottest caller", NULL),
                        advice->to_cool);
    }
    if (advice->patch)
        add_patch(report, advice, patch_path);
    add_reasons(report, advice);
    report_add_notes(report, advice->notes);
    report_add(report, BLOCK_HEADING, "Method");
    add_machine(report, advice->session->machine.host, &advice->session->machine);
    report_add(report, BLOCK_NOTE,
               "callgrind counted %.0f instructions in one run each of %s. 'Never run' holds only "
               "for those.",
               advice->instructions,
               arena_take_text(report->arena, strings_join(advice->labels, ", ")));
    json_t *data = json_pack(
        "{ss si so so so so so so so}", "format", "buildoff-advice", "version", 1, "variant",
        json_text(advice->variant->name), "workloads", json_strings(advice->labels), "inline",
        suggestions_to_json(advice->to_inline), "cold", suggestions_to_json(advice->to_cool),
        "patch", json_text(advice->patch ? patch_path : NULL), "variant_lines",
        json_text(advice->variant_lines), "notes", notes_to_json(advice->notes));
    json_object_update_new(data, verdict_to_json(report, advice));
    g_autoptr(Strings) workloads = TEXTS_OF(advice->session->series, workload);
    add_inquiry_origins(report, advice->session, workloads, data);
    report_set_data(report, data);
    return report;
}
