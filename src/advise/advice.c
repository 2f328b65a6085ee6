#include "advise/advice.h"

#include "advise/patch.h"
#include "base/files.h"
#include "explain/profiling.h"
#include "explain/program_reader.h"
#include "profiler/callgrind.h"

#define MOST_INSTRUCTIONS_PER_CALL 100.0
#define LEAST_CALLS 1000.0
#define LEAST_CALLS_PER_INSTRUCTION 1e-4
#define HOT_SHARE 0.002 /* of all instructions, in one function */
enum { MOST_BYTES_TO_INLINE = 640, MOST_SUGGESTIONS = 20 };

typedef struct {
    Advice *advice;
    Program *program;
    GHashTable *by_function;
    GHashTable *symbol_costs; /* a double for each Symbol */
} Survey;

static bool is_in_source(const Function *function)
{
    return !function->file || !g_path_is_absolute(function->file);
}

static Suggestion *suggest(Survey *survey, const Function *function, const Function *caller,
                           bool cold, double weight)
{
    Advice *advice = survey->advice;
    Suggestion *suggestion = g_hash_table_lookup(survey->by_function, function);
    if (!suggestion) {
        suggestion = arena_make(advice->arena, Suggestion);
        *suggestion =
            (Suggestion){.function = function, .cold = cold, .callers = arena_list(advice->arena)};
        table_put(survey->by_function, function, suggestion);
        list_add(cold ? advice->to_cool : advice->to_inline, suggestion);
    }
    suggestion->sites++;
    if (!list_has(suggestion->callers, caller))
        list_add(suggestion->callers, caller);
    if (weight > suggestion->main_caller_cost) {
        suggestion->main_caller = caller;
        suggestion->main_caller_cost = weight;
    }
    return suggestion;
}

static void add_symbol_costs(Survey *survey, const Module *module)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, module->costs);
    for (void *address, *cost; g_hash_table_iter_next(&iterator, &address, &cost);) {
        Symbol *symbol = image_symbol_at(module->image, GPOINTER_TO_SIZE(address));
        double *sum = g_hash_table_lookup(survey->symbol_costs, symbol);
        if (!sum)
            g_hash_table_insert(survey->symbol_costs, symbol, sum = g_new0(double, 1));
        *sum += *(double *)cost;
    }
}

static double cost_of(const Survey *survey, const Symbol *symbol)
{
    const double *cost = symbol ? g_hash_table_lookup(survey->symbol_costs, symbol) : NULL;
    return cost ? *cost : 0;
}

static void consider_call(Survey *survey, const Module *module, const Call *call)
{
    const Facts *callee = program_facts(survey->program, call->callee);
    const Symbol *host = image_symbol_at(module->image, call->address);
    const Scope *scope = image_scope_at(module->image, call->address);
    if (!callee->own || !is_in_source(call->callee) || !scope || !host ||
        scope->function == call->callee)
        return;
    double count = module_number(module->call_counts, call->address);
    if (count > 0) {
        Suggestion *suggestion = suggest(survey, call->callee, scope->function, false, count);
        suggestion->calls += suggestion->cold ? 0 : count;
        if (g_strcmp0(host->function->file, call->callee->file) == 0)
            suggestion->calls_from_its_file += count;
    } else if (!callee->costs &&
               !g_hash_table_contains(module->costs, GSIZE_TO_POINTER(call->address)) &&
               !host->cold && cost_of(survey, host) >= HOT_SHARE * survey->advice->instructions) {
        suggest(survey, call->callee, host->function, true, cost_of(survey, host))->bytes +=
            call->block_bytes;
    }
}

/* A function that never ran may have been inlined whole into a hot one. */
static void consider_inlined(Survey *survey, const Module *module)
{
    EACH (const Scope, scope, module->image->scopes) {
        const Symbol *host = scope->caller ? image_symbol_at(module->image, scope->address) : NULL;
        if (!host || host->cold ||
            cost_of(survey, host) < HOT_SHARE * survey->advice->instructions ||
            !is_in_source(scope->function) ||
            program_facts(survey->program, scope->function)->costs ||
            !program_facts(survey->program, scope->caller->function)->costs)
            continue;
        uint64_t bytes = 0;
        bool ran = false;
        for (uint64_t at = host->address; at < host->address + host->size; at++) {
            const Scope *inner = image_scope_at(module->image, at);
            while (inner && inner != scope)
                inner = inner->caller;
            bytes += inner != NULL;
            ran |= inner && g_hash_table_contains(module->costs, GSIZE_TO_POINTER(at));
        }
        /* Inlining takes less room than a call where there is little to it. */
        enum { CALL_BYTES = 32 };
        if (!ran && bytes > CALL_BYTES)
            suggest(survey, scope->function, host->function, true, cost_of(survey, host))->bytes +=
                bytes;
    }
}

static bool is_worth_inlining(const Survey *survey, Suggestion *suggestion)
{
    const Facts *facts = program_facts(survey->program, suggestion->function);
    double cost = 0;
    EACH (const Module, module, survey->program->modules)
        for (guint i = 0; module->own && i < module->image->symbols->len; i++) {
            const Symbol *symbol = AT(module->image->symbols, i);
            if (symbol->function == suggestion->function && !symbol->cold) {
                cost += cost_of(survey, symbol);
                suggestion->bytes = MAX(suggestion->bytes, symbol->size);
            }
        }
    suggestion->instructions_per_call = cost / MAX(facts->calls, suggestion->calls);
    return suggestion->bytes <= MOST_BYTES_TO_INLINE &&
           suggestion->instructions_per_call <= MOST_INSTRUCTIONS_PER_CALL;
}

static int by_worth(const void *a, const void *b)
{
    const Suggestion *left = *(Suggestion *const *)a, *right = *(Suggestion *const *)b;
    double gap =
        left->cold ? (double)right->bytes - (double)left->bytes : right->calls - left->calls;
    return gap != 0 ? (gap > 0) - (gap < 0)
                    : strcmp(left->function->family, right->function->family);
}

static void survey_program(Advice *advice, Program *program)
{
    g_autoptr(GHashTable) by_function = g_hash_table_new(NULL, NULL),
                          symbol_costs = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Survey survey = {advice, program, by_function, symbol_costs};
    EACH (const Facts, facts, program->all_facts)
        advice->instructions += facts->cost;
    EACH (const Module, module, program->modules) {
        if (!module->own)
            continue;
        add_symbol_costs(&survey, module);
        for (guint i = 0; i < module->calls->len; i++)
            consider_call(&survey, module, CALL(module, i));
        consider_inlined(&survey, module);
    }
    for (guint i = advice->to_inline->len; i-- > 0;) {
        Suggestion *suggestion = AT(advice->to_inline, i);
        if (suggestion->calls <
                MAX(LEAST_CALLS, LEAST_CALLS_PER_INSTRUCTION * advice->instructions) ||
            !is_worth_inlining(&survey, suggestion))
            list_remove_at(advice->to_inline, i);
    }
    SuggestionList *lists[] = {advice->to_inline, advice->to_cool};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        list_sort(lists[i], by_worth);
        list_truncate(lists[i], MIN(lists[i]->len, MOST_SUGGESTIONS));
    }
}

static void judge_lto(Advice *advice, const Program *linked)
{
    g_autoptr(GHashTable) calls = table_new();
    EACH (const Module, module, linked->modules) {
        for (guint i = 0; i < module->calls->len; i++) {
            const Scope *scope = image_scope_at(module->image, CALL(module, i)->address);
            if (scope)
                g_hash_table_insert(calls,
                                    g_strconcat(scope->function->family, "\t",
                                                CALL(module, i)->callee->family, NULL),
                                    NULL);
        }
    }
    EACH (Suggestion, suggestion, advice->to_inline) {
        guint left = 0;
        EACH (const Function, caller, suggestion->callers) {
            g_autofree char *key =
                g_strconcat(caller->family, "\t", suggestion->function->family, NULL);
            left += g_hash_table_contains(calls, key);
        }
        suggestion->lto = !left                             ? LTO_DOES
                          : left < suggestion->callers->len ? LTO_PARTLY
                                                            : LTO_DOES_NOT;
    }
}

/* The study's own variant where it has one, since that may be built already. */
static const Variant *with_lto(const Study *study, const Variant *variant)
{
    Variant *derived = study_derive_variant(
        study, variant, arena_printf(study->arena, "%s with LTO", variant->name));
    derived->build.lto = LTO_FULL;
    EACH (const Variant, other, study->variants)
        if (variants_are_alike(other, derived))
            return other;
    return derived;
}

static bool ask_lto(Advice *advice, Experiment *experiment, const Program *program, bool for_patch,
                    GError **error)
{
    bool has_lto = experiment_result(experiment, advice->variant->name)->lto;
    EACH (Suggestion, suggestion, advice->to_inline)
        suggestion->lto = has_lto ? LTO_DOES_NOT : LTO_UNKNOWN;
    bool judges = advice->to_inline->len && program->has_debug_info;
    if (has_lto || !(judges || (for_patch && advice->to_cool->len)))
        return true;
    const Variant *variant = with_lto(experiment_plan(experiment)->study, advice->variant);
    const VariantResult *other = experiment_add(experiment, variant, advice->variant, error);
    if (!other)
        return false;
    if (other->error) {
        notes_add(advice->arena, advice->notes, "lto-failed",
                  "What LTO does is unknown, since that build failed: %s", other->error);
        return true;
    }
    advice->with_lto = variant;
    Program *linked = NULL;
    if (judges &&
        !programs_read(advice->arena, (const Proof *[]){experiment_proof(experiment, other->name)},
                       &linked, 1, error))
        return false;
    if (judges)
        judge_lto(advice, linked);
    return true;
}

Advice *advise(Arena *arena, const Inquiry *inquiry, const char *patch_path, bool *variant_failed,
               GError **error)
{
    Advice *advice = arena_make(arena, Advice);
    *advice = (Advice){.arena = arena,
                       .variant = FIND(inquiry->plan.study->variants, name, inquiry->variant),
                       .labels = inquiry_labels(arena, inquiry, true, error),
                       .to_inline = arena_list(arena),
                       .to_cool = arena_list(arena),
                       .notes = arena_list(arena)};
    Strings *names = arena_list(arena);
    list_add(names, inquiry->variant);
    Experiment *experiment =
        advice->labels && callgrind_check(error)
            ? inquiry_start(arena, inquiry, names, advice->labels, NULL, variant_failed, error)
            : NULL;

    Program *program = NULL;
    if (!experiment ||
        !programs_read(arena, (const Proof *[]){experiment_proof(experiment, inquiry->variant)},
                       &program, 1, error))
        return NULL;
    advice->session = experiment_session(experiment);
    program->counts_whole_runs = true;
    const CellList *cells = experiment_cells(experiment);
    EACH (const Cell, cell, cells)
        if (!count_with_callgrind(&(Selection){experiment, names, cell, NULL}, &program, error))
            return NULL;
    survey_program(advice, program);
    return ask_lto(advice, experiment, program, patch_path, error) &&
                   (!patch_path ||
                    advice_make_patch(advice, experiment, program, patch_path, error))
               ? advice
               : NULL;
}
