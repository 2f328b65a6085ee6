#include "explain/steps.h"

#include "binary/debug_info.h"

const char *const placement_names[] = {"hot", "cold", "unknown"};

static void add_site(Explanation *explanation, const Module *module, uint64_t address,
                     CallSite site)
{
    const Symbol *symbol = image_symbol_at(module->image, address);
    site.placement = symbol && symbol->cold              ? PLACED_COLD
                     : symbol && module->sets_cold_apart ? PLACED_HOT
                                                         : PLACED_UNKNOWN;
    site.source = program_source_line(explanation->programs[site.side], site.file, site.line);
    list_add(explanation->call_sites,
             arena_keep(explanation->arena, g_memdup2(&site, sizeof site), g_free));
}

static bool is_wanted(GHashTable *known, const Function *function, const char *name)
{
    if (!g_hash_table_contains(known, function))
        table_put(known, function, function_is_called(function, name) ? known : NULL);
    return g_hash_table_lookup(known, function);
}

static void add_module_sites(Explanation *explanation, int side, const Module *module,
                             const char *name)
{
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < module->calls->len; i++) {
        const Call *call = CALL(module, i);
        const Scope *scope = image_scope_at(module->image, call->address);
        if (!scope || !is_wanted(known, call->callee, name))
            continue;
        CallSite site = {.side = side,
                         .callee = call->callee->name,
                         .caller = scope->function->name,
                         .after_last_return = call->after_last_return};
        site.file = debug_info_place(module->image, call->address, &site.line);
        add_site(explanation, module, call->address, site);
    }
    /* gcc records the part that it splits off a function as inlined into that function. */
    EACH (const Scope, scope, module->image->scopes)
        if (scope->caller && scope->caller->function != scope->function &&
            is_wanted(known, scope->function, name))
            add_site(explanation, module, scope->address,
                     (CallSite){.side = side,
                                .callee = scope->function->name,
                                .caller = scope->caller->function->name,
                                .file = scope->call_file,
                                .line = scope->call_line,
                                .inlined = true});
}

static int by_place(const void *a, const void *b)
{
    const CallSite *left = *(CallSite *const *)a, *right = *(CallSite *const *)b;
    int order = g_strcmp0(left->file, right->file);
    order = order ? order : left->line - right->line;
    order = order ? order : strcmp(left->caller, right->caller);
    return order ? order : left->side - right->side;
}

void list_call_sites(Explanation *explanation, const char *name)
{
    if (!explanation->call_sites)
        explanation->call_sites = arena_list(explanation->arena);
    for (int side = 0; side < SIDES; side++)
        EACH (const Module, module, explanation->programs[side]->modules)
            if (module->own)
                add_module_sites(explanation, side, module, name);
    list_sort(explanation->call_sites, by_place);
}
