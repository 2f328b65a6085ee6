/* The opening sentences. Each says only what its evidence shows. */
#include "explain/steps.h"

#include "base/text.h"

#include <math.h>

enum { MOST_CAUSES = 3 };

Label explanation_cost(const Explanation *explanation, double cost, bool with_sign)
{
    const char *sign = !with_sign ? "" : cost < 0 ? "-" : "+";
    double size = with_sign ? fabs(cost) : cost;
    Label label;
    if (explanation->exact) {
        g_snprintf(label.text, sizeof label.text, "%s%.0f", sign, size);
        return label;
    }
    static const char *const units[] = {"s", "ms", "us", "ns"};
    double total = explanation->total[BEFORE];
    size_t step = 0;
    for (; step + 1 < G_N_ELEMENTS(units) && total < 5; step++) {
        total *= 1000;
        size *= 1000;
    }
    g_snprintf(label.text, sizeof label.text, "%s%.*f %s", sign,
               total < 50    ? 2
               : total < 500 ? 1
                             : 0,
               size, units[step]);
    return label;
}

const char *explanation_work(const Explanation *explanation)
{
    return explanation->profiling.per_operation ? "operation" : "run";
}

static char *describe_ratio(Ratio ratio)
{
    return isnan(ratio.low)
               ? g_strdup(format_change(ratio.ratio).text)
               : g_strdup_printf("%s, 95%% interval %s to %s", format_change(ratio.ratio).text,
                                 format_change(ratio.low).text, format_change(ratio.high).text);
}

static void add_verdict(Explanation *explanation)
{
    static const char *const words[] = {"unclear against", "the same as", "better than",
                                        "worse than"};
    const Comparison *verdict = explanation->verdict;
    g_autofree char *change = verdict ? describe_ratio(verdict->ratio) : NULL;
    if (verdict)
        strings_addf(explanation->summary, "On %s, %s was measured as %s %s: %s %s.",
                     explanation->cell->label, explanation->names[AFTER], words[verdict->verdict],
                     explanation->names[BEFORE], verdict->cell->metric, change);
    else
        notes_add(explanation->arena, explanation->notes, "no-verdict",
                  "These builds have no stored verdict on %s. A profile is no substitute for one; "
                  "'buildoff run' gives it.",
                  explanation->cell->label);
}

static void add_total(Explanation *explanation)
{
    Ratio ratio = explanation->total_ratio;
    g_autofree char *change = describe_ratio(ratio);
    strings_addf(explanation->summary,
                 "In the profile, %s takes %s %s for each %s, against %s for %s (%s).",
                 explanation->names[AFTER],
                 explanation_cost(explanation, explanation->total[AFTER], false).text,
                 explanation->exact ? "instructions" : "of CPU time", explanation_work(explanation),
                 explanation_cost(explanation, explanation->total[BEFORE], false).text,
                 explanation->names[BEFORE], change);
    const Comparison *verdict = explanation->verdict;
    const Workload *workload = explanation->cell->workload;
    if (!verdict || explanation->exact || workload->server || workload->metric.kind != BY_TIME)
        return;
    if (ratio.low > verdict->ratio.high || ratio.high < verdict->ratio.low)
        strings_add(explanation->summary,
                    "That does not agree with the verdict, so the profile may miss the cause: it "
                    "sees one code layout, and no waiting.");
    else if ((verdict->verdict == VERDICT_BETTER && ratio.high < 1) ||
             (verdict->verdict == VERDICT_WORSE && ratio.low > 1))
        strings_add(explanation->summary, "That agrees with the verdict.");
    else if (!isnan(ratio.low) && !isnan(verdict->ratio.low))
        strings_add(explanation->summary, "That neither contradicts the verdict nor confirms it.");
}

static void add_luck(Explanation *explanation, const FunctionChange *change)
{
    int before = facts_alignment(change->sides[BEFORE]),
        after = facts_alignment(change->sides[AFTER]);
    if (explanation->exact)
        strings_addf(explanation->summary,
                     "The instructions of %s are the same in both builds, so it is called "
                     "differently, or on other data.",
                     change->function->name);
    else
        strings_addf(explanation->summary,
                     "The instructions of %s are the same in both builds. Its change comes from "
                     "how it is called, from its data, or from the luck of where it lies: it "
                     "starts at byte %d of a cache line in %s, and at byte %d in %s.",
                     change->function->name, before, explanation->names[BEFORE], after,
                     explanation->names[AFTER]);
}

static void add_causes(Explanation *explanation)
{
    g_autoptr(Strings) parts = strings_new();
    g_autoptr(FunctionChangeList) causes = list_new();
    EACH (FunctionChange, change, explanation->functions) {
        if (!change->clear || causes->len == MOST_CAUSES)
            continue;
        list_add(causes, change);
        strings_addf(parts, "%s (%s)", change->function->name,
                     explanation_cost(explanation, change_in_cost(change), true).text);
    }
    g_autofree char *list = strings_join(parts, ", ");
    if (causes->len)
        strings_addf(explanation->summary, "The largest clear change%s in %s.",
                     causes->len > 1 ? "s are" : " is", list);
    else
        strings_add(explanation->summary,
                    "No function's change stands out, so the profile shows no cause.");
    EACH (const FunctionChange, change, causes)
        if (change->same_instructions)
            add_luck(explanation, change);
}

static void add_code(Explanation *explanation)
{
    double bytes[SIDES] = {0}, cold[SIDES] = {0};
    int inlined[2] = {0};
    EACH (const FunctionChange, change, explanation->functions) {
        for (int side = 0; side < SIDES; side++) {
            bytes[side] += (double)change->sides[side]->bytes;
            cold[side] += (double)change->sides[side]->cold_bytes;
        }
    }
    EACH (const InliningChange, change, explanation->inlining)
        inlined[change->now_inlined]++;
    strings_addf(
        explanation->summary,
        "The functions' code goes from %s to %s, and the part set apart as cold from %s to %s.",
        format_bytes(bytes[BEFORE]).text, format_bytes(bytes[AFTER]).text,
        format_bytes(cold[BEFORE]).text, format_bytes(cold[AFTER]).text);
    if (explanation->inlining->len)
        strings_addf(explanation->summary, "%d call%s became inlined, and %d stopped being so.",
                     inlined[true], plural(inlined[true]), inlined[false]);
}

static void add_call_sites(Explanation *explanation)
{
    for (int side = 0; explanation->call_sites && side < SIDES; side++) {
        int counts[PLACED_UNKNOWN + 1] = {0}, late = 0;
        EACH (const CallSite, site, explanation->call_sites) {
            counts[site->placement] += site->side == side;
            late +=
                site->side == side && site->placement == PLACED_UNKNOWN && site->after_last_return;
        }
        g_autofree char *unknown = g_strdup_printf("; of %d the binary cannot tell, though %d of "
                                                   "those lie after their function's last return",
                                                   counts[PLACED_UNKNOWN], late);
        strings_addf(explanation->summary,
                     "In %s, %d of the call sites lie in hot code and %d in cold code%s.",
                     explanation->names[side], counts[PLACED_HOT], counts[PLACED_COLD],
                     counts[PLACED_UNKNOWN] ? unknown : "");
    }
}

static void add_load_point(Explanation *explanation, const LoadPoint *point)
{
    g_autoptr(Strings) parts = strings_new();
    for (int kind = 0; kind < USAGE_KINDS; kind++)
        if (point->clear[kind])
            strings_addf(parts, "%s (%s)", usage_info[kind].name,
                         format_change(point->ratios[kind].ratio).text);
    g_autofree char *list = g_strdelimit(strings_join(parts, ", "), "_", ' ');
    strings_addf(explanation->summary, "On %s, where it is %s, %s%s.", point->verdict->cell->label,
                 verdict_names[point->verdict->verdict],
                 parts->len ? "it differs in " : "CPU time and scheduling show no clear difference",
                 list);
}

void summarise(Explanation *explanation)
{
    add_verdict(explanation);
    if (explanation->identical) {
        strings_addf(explanation->summary,
                     "%s and %s have identical code, so there is no difference to explain; what "
                     "the profile shows is noise.",
                     explanation->names[AFTER], explanation->names[BEFORE]);
    } else {
        add_total(explanation);
        add_causes(explanation);
        add_code(explanation);
    }
    add_call_sites(explanation);
    EACH (const LoadPoint, point, explanation->load_points)
        add_load_point(explanation, point);
    if (!explanation->programs[BEFORE]->has_debug_info)
        notes_add(explanation->arena, explanation->notes, "no-debug-info",
                  "A build has no usable debug information, so inlined code counts for its caller, "
                  "and static functions of one name count as one.");
}
