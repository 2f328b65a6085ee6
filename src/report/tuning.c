#include "report/tuning.h"

#include "base/text.h"
#include "base/words.h"
#include "report/compose.h"
#include "report/phrases.h"
#include "tune/tuned.h"

#include <math.h>

static void add_answer(Report *report, const Tuning *tuning)
{
    const Menu *menu = tuning->menu;
    const char *base = menu->base->name, *finalist = tuning->search.finalist->variant->name;
    const Comparison *loss = find_worst_loss(tuning->analysis->findings, finalist);
    if (tuning->winner != menu->base)
        report_add(report, BLOCK_ANSWER,
                   "The winner is %s%s%s. In fresh rounds its cost against %s is %s on %s.",
                   finalist, loss ? ", though it has a loss: " : "",
                   loss ? phrase_change(report, loss, true) : "", base,
                   phrase_ratio(report, tuning->cost),
                   arena_take_text(report->arena, strings_join_some(menu->searched, 3)));
    else if (tuning->search.finalist->picks)
        report_add(report, BLOCK_ANSWER,
                   "Nothing is shown to beat %s. The search picked %s, but fresh rounds do not "
                   "confirm it.",
                   base, finalist);
    else if (tuning->candidates->len > 1)
        report_add(report, BLOCK_ANSWER,
                   "Nothing beats %s, of the %u other builds that were tried.", base,
                   tuning->candidates->len - 1);
    else
        report_add(report, BLOCK_ANSWER, "No other build than %s could be tried; raise --budget.",
                   base);
    if (tuning->winner == menu->base)
        return;
    EACH (const Finding, finding, tuning->analysis->findings) {
        const Comparison *comparison = finding_comparison(finding, finalist, base);
        if (comparison && strings_have(menu->held_out, finding->cell->workload))
            report_add(report, BLOCK_NOTE,
                       "On %s, kept out of training and search, its %s is %s: %s.",
                       finding->cell->label, finding->cell->metric,
                       phrase_ratio(report, comparison->ratio), verdict_word(comparison));
    }
    if (!menu->held_out->len)
        report_add(
            report, BLOCK_NOTE,
            "No workload was kept out of the search, so the gain may not carry over to others.");
    if (tuning->usual)
        report_add(report, BLOCK_NOTE, "Against plain %s its cost is %s.", tuning->usual->name,
                   phrase_ratio(report, tuning->cost_against_usual));
    g_autofree char *quoted = shell_word(finalist);
    report_add(report, BLOCK_NOTE, "To ship it: buildoff export %s --to DIR", quoted);
}

static json_t *add_contributions(Report *report, const Tuning *tuning)
{
    json_t *list = json_array();
    const GArray *contributions = tuning->search.contributions;
    if (tuning->winner == tuning->menu->base)
        return list;
    report_add(report, BLOCK_HEADING,
               "What each choice does to the cost, by the search's own rounds");
    Block *table = report_start_table(report, "choice", ">change", ">95% interval", "is", NULL);
    for (guint i = 0; i < contributions->len; i++) {
        Contribution contribution = g_array_index(contributions, Contribution, i);
        contribution.gain.value *= -1;
        Ratio cost = ratio_from_log(contribution.gain, CONFIDENCE);
        const TuneChoice *choice = contribution.choice;
        table_start_row(report, table);
        table_add(report, table, TONE_PLAIN, "%s", choice->name);
        table_add(report, table, TONE_PLAIN, "%s",
                  isnan(cost.ratio) ? "not tried" : format_change(cost.ratio).text);
        table_add(report, table, TONE_PLAIN, "%s", format_interval(cost).text);
        table_add(report, table, TONE_PLAIN, "%s",
                  choice->value && choice->lever != LEVER_MIX ? choice->value : "");
        json_append(list, json_pack("{so so so so}", "choice", json_text(choice->name), "ratio",
                                    json_number(cost.ratio), "low", json_number(cost.low), "high",
                                    json_number(cost.high)));
    }
    g_autoptr(json_t) keys = tuned_variant_keys(tuning->winner, tuning->menu->base),
                      name = json_text(tuning->winner->name);
    g_autoptr(GString) line = g_string_new("  ");
    json_append_to(line, name, JSON_ENCODE_ANY);
    json_append_to(g_string_append(g_string_truncate(line, line->len - 1), ": "), keys, 0);
    report_add(report, BLOCK_TEXT, "As a variant of the study:");
    report_add(report, BLOCK_CODE, "%s", line->str);
    return list;
}

static json_t *add_candidates(Report *report, const Tuning *tuning)
{
    json_t *list = json_array();
    report_add(report, BLOCK_HEADING, "The search: %u build%s", tuning->candidates->len,
               plural(tuning->candidates->len));
    EACH (const Candidate, candidate, tuning->candidates) {
        const char *name = candidate->variant->name,
                   *twin = candidate->twin ? candidate->twin->variant->name : NULL;
        if (candidate->problem)
            report_add(report, BLOCK_NOTE, "%s is out: %.*s", name,
                       (int)strcspn(candidate->problem, "\n"), candidate->problem);
        else
            report_add(report, BLOCK_NOTE, "%s%s%s", name, twin ? " has the same code as " : "",
                       twin ? twin : "");
        json_append(list,
                    json_pack("{so so so so}", "name", json_text(name), "error",
                              json_text(candidate->problem), "same_code_as", json_text(twin),
                              "keys", tuned_variant_keys(candidate->variant, tuning->menu->base)));
    }
    if (tuning->search.untried->len)
        report_add(report, BLOCK_NOTE, "The budget left no time for %s.",
                   arena_take_text(report->arena, strings_join(tuning->search.untried, ", ")));
    return list;
}

static json_t *choices_to_json(const Menu *menu)
{
    static const char *const kinds[] = {
        [LEVER_FLAGS] = "flags", [LEVER_LINK] = "ldflags", [LEVER_COMPILER] = "cc",
        [LEVER_LEVEL] = "level", [LEVER_LTO] = "lto",      [LEVER_PGO] = "pgo",
        [LEVER_BOLT] = "bolt",   [LEVER_MIX] = "mix",      [LEVER_PRELOAD] = "preload"};
    json_t *list = json_array();
    EACH (const TuneChoice, choice, menu->choices)
        json_append(list,
                    json_pack("{so ss so so}", "name", json_text(choice->name), "kind",
                              kinds[choice->lever], "value", json_text(choice->value), "family",
                              json_text(choice->family ? choice->family->cc : NULL)));
    return list;
}

Report *report_tuning(const Tuning *tuning)
{
    Report *report = report_compose(tuning->analysis);
    json_t *data = json_pack("{so}", "winner",
                             json_text(tuning->search.finalist ? tuning->winner->name : NULL));
    report_set_data(report, data);
    if (!tuning->search.finalist)
        return report;
    BlockList *usual_blocks = report->blocks;
    report->blocks = arena_list(report->arena);
    add_answer(report, tuning);
    json_t *contributions = add_contributions(report, tuning);
    EACH (Block, block, usual_blocks)
        if (block_index)
            list_add(report->blocks, block);
    json_set(data, "tune",
             json_pack("{so so so so so so so so so}", "contributions", contributions, "candidates",
                       add_candidates(report, tuning), "choices", choices_to_json(tuning->menu),
                       "trained_on", json_strings(tuning->menu->training), "held_out",
                       json_strings(tuning->menu->held_out), "untried",
                       json_strings(tuning->search.untried), "ratio",
                       json_number(tuning->cost.ratio), "low", json_number(tuning->cost.low),
                       "high", json_number(tuning->cost.high)));
    json_set(json_object_get(data, "tune"), "against_lto_pgo",
             tuning->usual ? ratio_to_json(tuning->cost_against_usual) : json_null());
    return report;
}
