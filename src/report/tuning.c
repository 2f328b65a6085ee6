#include "report/tuning.h"

#include "base/text.h"
#include "base/words.h"
#include "report/compose.h"
#include "report/parts.h"
#include "report/phrases.h"
#include "tune/tuned.h"

#include <math.h>

static const char *phrase_max_loss(const Report *report, const Menu *menu)
{
    return arena_printf(report->arena, "%g%%", 100 * menu->study->tune.max_loss);
}

/* A sentence on a contender that gains, and is not safe. */
static const char *phrase_harm(const Report *report, const Menu *menu, const Contender *contender)
{
    const char *start = arena_printf(report->arena, "%s, at %s in cost,", contender->variant->name,
                                     phrase_ratio(report, contender->cost));
    if (contender->fails_on)
        return arena_printf(report->arena,
                            "%s is not reliable: some of its runs on %s gave no result.", start,
                            contender->fails_on);
    const char *change =
        contender->worst ? phrase_change(report, contender->worst, true) : "it has no result there";
    return contender->safety == GATE_FAILED
               ? arena_printf(report->arena, "%s loses where it was not trained: %s.", start,
                              change)
               : arena_printf(report->arena,
                              "%s is not shown to lose at most %s where it was not trained: %s. "
                              "More --budget, or a larger --max-loss, would settle that.",
                              start, phrase_max_loss(report, menu), change);
}

static void add_headline(Report *report, const Tuning *tuning)
{
    const Menu *menu = tuning->menu;
    const char *base = menu->base->name,
               *harm = tuning->unsafe ? phrase_harm(report, menu, tuning->unsafe) : "";
    g_autoptr(GString) answer = g_string_new(NULL);
    guint others = MAX(tuning->candidates->len, 1) - 1, failed = 0;
    EACH (const Candidate, candidate, tuning->candidates)
        failed += candidate->problem != NULL;
    if (tuning->winner) {
        const char *name = tuning->winner->variant->name;
        const Comparison *loss = find_worst_loss(tuning->analysis->findings, name);
        g_string_printf(
            answer, "The winner is %s%s%s. In fresh rounds its cost against %s is %s on %s%s.%s%s",
            name, loss ? ", though it has a loss: " : "",
            loss ? phrase_change(report, loss, true) : "", base,
            phrase_ratio(report, tuning->winner->cost),
            arena_take_text(report->arena, strings_join_some(menu->searched, 3)),
            menu->held_out->len
                ? arena_printf(report->arena, ", and it loses at most %s on %s",
                               phrase_max_loss(report, menu),
                               arena_take_text(report->arena, strings_join_some(menu->held_out, 3)))
                : "",
            tuning->unsafe ? " The fastest is not the winner: " : "", harm);
    } else if (tuning->unsafe) {
        g_string_printf(answer, "Nothing is shown to beat %s safely. %s", base, harm);
    } else if (tuning->pick) {
        g_string_printf(
            answer,
            "Nothing is shown to beat %s. The search picked %s, but fresh rounds do not "
            "confirm it.",
            base, tuning->pick->variant->name);
    } else if (others > failed) {
        g_string_printf(answer, "Nothing %s %s, of the %u other builds that %s.",
                        tuning->saw_kill ? "is shown to beat" : "beats", base, others - failed,
                        failed ? arena_printf(report->arena, "work; %u more failed", failed)
                               : "were tried");
    } else if (failed) {
        g_string_printf(answer, "Nothing could be compared with %s, since %u other build%s failed.",
                        base, failed, plural(failed));
    } else {
        g_string_printf(answer, "No other build than %s could be tried; raise --budget.", base);
    }
    if (tuning->saw_kill)
        g_string_append(answer, " The search has gaps, since a process was killed, as for lack of "
                                "memory; the same command tries those candidates again.");
    append_gaps(report, g_string_truncate(answer, answer->len - 1));
    report_add(report, BLOCK_ANSWER, "%s.", answer->str);
}

static void add_untrained(Report *report, const Tuning *tuning)
{
    const Menu *menu = tuning->menu;
    EACH (const char, workload, menu->held_out) {
        const Comparison *worst = NULL;
        int count = 0;
        EACH (const Finding, finding, tuning->analysis->findings) {
            const Comparison *comparison =
                finding_comparison(finding, tuning->winner->variant->name, menu->base->name);
            if (!comparison || !g_str_equal(finding->cell->workload, workload))
                continue;
            worst =
                !worst || comparison_gain(comparison) < comparison_gain(worst) ? comparison : worst;
            count++;
        }
        report_add(report, BLOCK_NOTE, "%s %s. In the fresh rounds the winner has %s%s.", workload,
                   strings_have(tuning->search.steered, workload)
                       ? "was never trained on, but it steered the search by putting builds out, "
                         "and so is no longer held out"
                       : "was held out: it was never trained on, and changed no choice",
                   count > 1 ? "at worst " : "", phrase_change(report, worst, count > 1));
    }
    if (!menu->held_out->len)
        report_add(
            report, BLOCK_NOTE,
            "No workload was kept out of the search, so the gain may not carry over to others.");
}

static void add_answer(Report *report, const Tuning *tuning)
{
    add_headline(report, tuning);
    if (!tuning->winner)
        return;
    add_untrained(report, tuning);
    if (tuning->usual)
        report_add(report, BLOCK_NOTE, "Against plain %s its cost is %s.", tuning->usual->name,
                   phrase_ratio(report, tuning->cost_against_usual));
    EACH (const Contender, contender, tuning->contenders)
        if (contender != tuning->unsafe && contender->confirmed && contender->safety != GATE_PASSED)
            report_add(report, BLOCK_NOTE, "%s", phrase_harm(report, tuning->menu, contender));
    g_autofree char *quoted = shell_word(tuning->winner->variant->name);
    report_add(report, BLOCK_NOTE, "To ship it: buildoff export %s --to DIR", quoted);
}

static json_t *add_contributions(Report *report, const Tuning *tuning)
{
    json_t *list = json_array();
    const GArray *contributions = tuning->search.contributions;
    if (!tuning->winner || tuning->winner->variant != tuning->search.finalist->variant)
        return list;
    report_add(report, BLOCK_HEADING,
               "What each choice does to the cost, by the search's own rounds");
    Block *table = report_start_table(report, "choice", ">change", ">95% interval", "is", NULL);
    g_autoptr(Strings) protecting = strings_new();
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
        table_add(report, table, TONE_PLAIN, "%s", choice->value ? choice->value : "");
        if (contribution.protects)
            strings_add(protecting, choice->name);
        json_append(list,
                    json_pack("{so sb so so so}", "choice", json_text(choice->name), "protects",
                              contribution.protects, "ratio", json_number(cost.ratio), "low",
                              json_number(cost.low), "high", json_number(cost.high)));
    }
    EACH (const char, name, protecting)
        report_add(report, BLOCK_NOTE, "Without %s, a workload that was not trained on loses.",
                   name);
    return list;
}

static void add_keys(Report *report, const Tuning *tuning)
{
    g_autoptr(json_t) keys = tuned_variant_keys(tuning->winner->variant, tuning->menu->base),
                      name = json_text(tuning->winner->variant->name);
    g_autoptr(GString) line = g_string_new("  ");
    json_append_to(line, name, JSON_ENCODE_ANY);
    json_append_to(g_string_append(g_string_truncate(line, line->len - 1), ": "), keys, 0);
    report_add(report, BLOCK_TEXT, "As a variant of the study:");
    report_add(report, BLOCK_CODE, "%s", line->str);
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
        else if (candidate->harmed && candidate->harmed->len)
            report_add(report, BLOCK_NOTE, "%s loses on %s", name,
                       arena_take_text(report->arena, strings_join(candidate->harmed, ", ")));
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
        [LEVER_FLAGS] = "flags", [LEVER_LINK] = "ldflags",   [LEVER_COMPILER] = "cc",
        [LEVER_LEVEL] = "level", [LEVER_LTO] = "lto",        [LEVER_PGO] = "pgo",
        [LEVER_BOLT] = "bolt",   [LEVER_PRELOAD] = "preload"};
    json_t *list = json_array();
    EACH (const TuneChoice, choice, menu->choices)
        json_append(list,
                    json_pack("{so ss so so}", "name", json_text(choice->name), "kind",
                              kinds[choice->lever], "value", json_text(choice->value), "family",
                              json_text(choice->family ? choice->family->cc : NULL)));
    return list;
}

static json_t *contenders_to_json(const Tuning *tuning)
{
    json_t *list = json_array();
    EACH (const Contender, contender, tuning->contenders) {
        json_t *entry = ratio_to_json(contender->cost);
        json_set(entry, "name", json_text(contender->variant->name));
        json_set(entry, "confirmed", json_boolean(contender->confirmed));
        json_set(entry, "safety", json_text(gate_status_names[contender->safety]));
        json_append(list, entry);
    }
    return list;
}

static json_t *tuning_to_json(const Tuning *tuning)
{
    const Menu *menu = tuning->menu;
    const Contender *fastest = tuning->unsafe ? tuning->unsafe : tuning->winner;
    Ratio cost = tuning->pick
                     ? tuning->pick->cost
                     : contender_cost(menu, tuning->analysis, menu->base->name, menu->base->name);
    g_autoptr(Strings) held_out = list_new();
    EACH (const char, workload, menu->held_out)
        if (!strings_have(tuning->search.steered, workload))
            list_add(held_out, workload);
    return json_pack(
        "{so so so so so so so so so so so so so}", "choices", choices_to_json(menu), "trained_on",
        json_strings(menu->training), "searched", json_strings(menu->searched), "held_out",
        json_strings(held_out), "steered", json_strings(tuning->search.steered), "max_loss",
        json_number(menu->study->tune.max_loss), "fastest",
        json_text(fastest ? fastest->variant->name : menu->base->name), "contenders",
        contenders_to_json(tuning), "untried", json_strings(tuning->search.untried), "ratio",
        json_number(cost.ratio), "low", json_number(cost.low), "high", json_number(cost.high),
        "against_lto_pgo", tuning->usual ? ratio_to_json(tuning->cost_against_usual) : json_null());
}

Report *report_tuning(const Tuning *tuning)
{
    Report *report = report_compose(tuning->analysis);
    const Variant *winner = tuning->winner ? tuning->winner->variant : tuning->menu->base;
    json_t *data =
        json_pack("{so}", "winner", json_text(tuning->search.finalist ? winner->name : NULL));
    report_set_data(report, data);
    if (!tuning->search.finalist)
        return report;
    BlockList *usual_blocks = report->blocks;
    report->blocks = arena_list(report->arena);
    json_t *search = tuning_to_json(tuning);
    json_set(data, "tune", search);
    add_answer(report, tuning);
    json_set(search, "contributions", add_contributions(report, tuning));
    if (tuning->winner)
        add_keys(report, tuning);
    EACH (Block, block, usual_blocks)
        if (block_index)
            list_add(report->blocks, block);
    json_set(search, "candidates", add_candidates(report, tuning));
    return report;
}
