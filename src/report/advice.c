#include "report/explanation.h"

#include "base/text.h"
#include "report/explanation_parts.h"
#include "report/renderers.h"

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

Report *report_advice(const Advice *advice, const char *patch_path)
{
    Report *report = report_new(advice->arena);
    guint to_inline = advice->to_inline->len, to_cool = advice->to_cool->len;
    report_add(report, BLOCK_ANSWER,
               "In %s, %u function%s may be worth inlining and %u worth marking cold. That is a "
               "guess until it is measured.",
               advice->variant->name, to_inline, plural(to_inline), to_cool);
    if (to_inline) {
        report_add(report, BLOCK_HEADING, "To inline: small, and called very often");
        add_suggestions(report,
                        report_start_table(report, "function", "at", ">bytes", ">calls",
                                           ">instr. each", "LTO does", NULL),
                        advice->to_inline);
    }
    if (to_cool) {
        report_add(report, BLOCK_HEADING, "To mark cold: never run, but called from hot functions");
        add_suggestions(report,
                        report_start_table(report, "function", "at", ">bytes to leave", ">sites",
                                           "hottest caller", NULL),
                        advice->to_cool);
    }
    if (advice->patch) {
        report_add(report, BLOCK_HEADING, "The patch");
        report_add(report, BLOCK_TEXT,
                   "%s has the advice marked *. It builds, and the workloads pass. To measure it, "
                   "add this under 'variants:' and run the study:",
                   patch_path);
        report_add(report, BLOCK_CODE, "%s", advice->variant_lines);
    }
    report_add_notes(report, advice->notes);
    report_add(report, BLOCK_HEADING, "Method");
    report_add(report, BLOCK_NOTE,
               "callgrind counted %.0f instructions in one run each of %s. 'Never run' holds only "
               "for those.",
               advice->instructions,
               arena_take_text(report->arena, strings_join(advice->labels, ", ")));
    report_set_data(report, json_pack("{ss si so so so so so so so}", "format", "buildoff-advice",
                                      "version", 1, "variant", json_text(advice->variant->name),
                                      "workloads", json_strings(advice->labels), "inline",
                                      suggestions_to_json(advice->to_inline), "cold",
                                      suggestions_to_json(advice->to_cool), "patch",
                                      json_text(advice->patch ? patch_path : NULL), "variant_lines",
                                      json_text(advice->variant_lines), "notes",
                                      notes_to_json(advice->notes)));
    return report;
}
