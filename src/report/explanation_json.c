#include "report/explanation_json.h"

#include "explain/inquiry.h"
#include "report/formats/renderers.h"

#include <math.h>

/* Sets "baseline_KEY" and "KEY". Takes both values. */
static void set_pair(json_t *object, const char *key, json_t *before, json_t *after)
{
    g_autofree char *first = g_strconcat("baseline_", key, NULL);
    json_set(object, first, before);
    json_set(object, key, after);
}

static void set_counts(json_t *object, const char *key, uint64_t before, uint64_t after)
{
    set_pair(object, key, json_integer((json_int_t)before), json_integer((json_int_t)after));
}

/* The code of installed programs is not read, so its sizes are unknown. */
static void set_sizes(const Explanation *explanation, json_t *object, const char *name,
                      uint64_t before, uint64_t after)
{
    if (explanation->session->installed)
        set_pair(object, name, json_null(), json_null());
    else
        set_counts(object, name, before, after);
}

static json_t *known_or_null(int number, int least)
{
    return number >= least ? json_integer(number) : json_null();
}

static json_t *function_to_json(const Explanation *explanation, const FunctionChange *change)
{
    const Facts *before = change->sides[BEFORE], *after = change->sides[AFTER];
    json_t *object = json_pack(
        "{so so so so so sb sb}", "name", json_text(change->function->name), "file",
        json_text(change->function->file), "line", known_or_null(change->function->line, 1), "low",
        json_number(change->shift.low), "high", json_number(change->shift.high), "clear",
        change->shift.clear, "same_instructions", change->same_instructions);
    set_pair(object, "cost", json_number(change->shift.cost[BEFORE]),
             json_number(change->shift.cost[AFTER]));
    set_sizes(explanation, object, "bytes", before->bytes, after->bytes);
    set_sizes(explanation, object, "symbol_bytes", before->symbol_bytes, after->symbol_bytes);
    set_sizes(explanation, object, "cold_bytes", before->cold_bytes, after->cold_bytes);
    set_pair(object, "alignment", known_or_null(facts_alignment(before), 0),
             known_or_null(facts_alignment(after), 0));
    if (explanation->profile->exact)
        set_pair(object, "calls", json_number(before->calls), json_number(after->calls));
    return object;
}

static void add_code(const Explanation *explanation, json_t *root)
{
    json_t *functions = json_array(), *sections = json_array(), *inlining = json_array(),
           *working_set = json_object();
    EACH (const FunctionChange, change, explanation->functions) {
        const Facts *before = change->sides[BEFORE], *after = change->sides[AFTER];
        if (before->costs || after->costs || before->hash != after->hash ||
            before->cold_bytes != after->cold_bytes)
            json_append(functions, function_to_json(explanation, change));
    }
    EACH (const SectionChange, section, explanation->sections) {
        json_t *object = json_pack("{so}", "name", json_text(section->name));
        set_sizes(explanation, object, "bytes", section->bytes[BEFORE], section->bytes[AFTER]);
        json_append(sections, object);
    }
    EACH (const InliningChange, change, explanation->inlining)
        json_append(inlining,
                    json_pack("{so so sb}", "caller", json_text(change->caller->function->name),
                              "callee", json_text(change->callee->function->name), "inlined",
                              change->now_inlined));
    const WorkingSet *sets = explanation->working_set;
    set_sizes(explanation, working_set, "bytes", sets[BEFORE].bytes, sets[AFTER].bytes);
    set_sizes(explanation, working_set, "pages", sets[BEFORE].pages, sets[AFTER].pages);
    json_object_update_new(root,
                           json_pack("{so so so so}", "functions", functions, "sections", sections,
                                     "inlining", inlining, "working_set", working_set));
}

static json_t *call_sites_to_json(const Explanation *explanation)
{
    json_t *list = json_array();
    EACH (const CallSite, site, explanation->call_sites)
        json_append(list,
                    json_pack("{so so so so so ss sb sb so}", "variant",
                              json_text(explanation->names[site->side]), "callee",
                              json_text(site->callee), "caller", json_text(site->caller), "file",
                              json_text(site->file), "line", known_or_null(site->line, 1),
                              "placement", placement_names[site->placement], "inlined",
                              site->inlined, "after_last_return", site->after_last_return, "source",
                              json_text(site->source)));
    return list;
}

static json_t *diff_to_json(const Explanation *explanation)
{
    json_t *list = json_array();
    for (guint i = 0; i < explanation->diff->len; i++) {
        const DiffLine *line = &g_array_index(explanation->diff, DiffLine, i);
        json_t *object =
            json_pack("{ss# so}", "mark", &line->mark, 1, "text", json_text(line->text));
        set_pair(object, "share", json_number(line->share[BEFORE]),
                 json_number(line->share[AFTER]));
        json_append(list, object);
    }
    return list;
}

static json_t *load_to_json(const Explanation *explanation)
{
    json_t *list = json_array();
    EACH (const LoadPoint, point, explanation->load_points) {
        for (int kind = 0; kind < USAGE_KINDS; kind++) {
            Ratio ratio = point->ratios[kind];
            json_t *object = json_pack(
                "{so ss ss so so so sb}", "params", params_to_json(point->measured->track.params),
                "verdict", verdict_names[point->measured->verdict], "metric", usage_info[kind].name,
                "ratio", json_number(ratio.ratio), "low", json_number(ratio.low), "high",
                json_number(ratio.high), "clear", point->clear[kind]);
            set_pair(object, "value", json_number(point->values[kind][BEFORE]),
                     json_number(point->values[kind][AFTER]));
            json_append(list, object);
        }
    }
    return list;
}

static json_t *paths_to_json(const Profile *profile)
{
    json_t *list = json_array();
    EACH (const Path, path, profile->paths) {
        g_autoptr(FunctionList) stack = call_node_stack(path->node);
        g_autoptr(Strings) names = TEXTS_OF(stack, name);
        const Shift *shift = &path->shift;
        bool waits = activity_is_waiting(path->activity);
        json_t *object =
            json_pack("{so ss ss? so so sb}", "stack", json_strings(names), "kind",
                      waits ? "waiting" : "running", "cause",
                      waits ? activity_names[path->activity] : NULL, "low", json_number(shift->low),
                      "high", json_number(shift->high), "clear", shift->clear);
        set_pair(object, "cost", json_number(shift->cost[BEFORE]), json_number(shift->cost[AFTER]));
        json_append(list, object);
    }
    return list;
}

static json_t *time_to_json(const Profile *profile, int side)
{
    return json_pack("{so so so}", "user", json_number(profile->time[IN_USER_CODE].cost[side]),
                     "kernel", json_number(profile->time[IN_KERNEL].cost[side]), "waiting",
                     json_number(profile->waiting.cost[side]));
}

/* Takes `object`, and returns it. */
static json_t *with_profile(json_t *object, const Profile *profile)
{
    json_object_update_new(object,
                           json_pack("{so s{so so} so so}", "params",
                                     params_to_json(profile->selection.cell->params), "time",
                                     "baseline", time_to_json(profile, BEFORE), "variant",
                                     time_to_json(profile, AFTER), "paths", paths_to_json(profile),
                                     "cut_short", json_number(profile_cut_short(profile))));
    return object;
}

static json_t *crossover_profiles_to_json(const Explanation *explanation)
{
    json_t *list = json_array();
    EACH (const LoadPoint, point, explanation->load_points)
        if (point->profile)
            json_append(list, with_profile(json_pack("{ss}", "verdict",
                                                     verdict_names[point->measured->verdict]),
                                           point->profile));
    return list;
}

json_t *explanation_to_json(const Explanation *explanation)
{
    json_t *total = ratio_to_json(explanation->total_ratio);
    set_pair(total, "cost", json_number(explanation->total[BEFORE]),
             json_number(explanation->total[AFTER]));
    json_t *root = json_pack(
        "{ss si so so so so so ss ss ss si sb so so so so}", "format", "buildoff-explanation",
        "version", 1, "baseline", json_text(explanation->names[BEFORE]), "variant",
        json_text(explanation->names[AFTER]), "workload",
        json_text(explanation->profile->selection.cell->workload->name), "case",
        json_text(explanation->profile->selection.case_name), "summary",
        json_strings(explanation->summary), "profiler", profiler_names[explanation->profile->exact],
        "unit", explanation->profile->exact ? "instructions" : "s", "per",
        explanation->profile->per, "rounds", explanation->profile->rounds, "identical_code",
        explanation->identical, "code_seconds", json_number(explanation->code_seconds), "total",
        total, "crossover", load_to_json(explanation), "notes", notes_to_json(explanation->notes));
    json_object_update_new(
        root, json_pack("{so so so}", "ceiling", json_number(explanation->ceiling), "accounted",
                        json_number(explanation->accounted), "crossover_profiles",
                        crossover_profiles_to_json(explanation)));
    add_code(explanation, with_profile(root, explanation->profile));
    if (explanation->call_sites)
        json_set(root, "call_sites", call_sites_to_json(explanation));
    if (explanation->diff)
        json_set(root, "diff", diff_to_json(explanation));
    return root;
}
