#include "explain/program.h"

#include "base/files.h"
#include "binary/image_reader.h"

Module *program_add_module(Program *program, const char *path, const Image *image)
{
    Arena *arena = program->arena;
    Module *module = arena_make(arena, Module);
    *module = (Module){
        .name = arena_text(arena, path_name(path)),
        .image = image,
        .calls = arena_array(arena, sizeof(Call)),
        .callees = arena_take_table(arena, g_hash_table_new(NULL, NULL)),
        .costs = arena_take_table(arena, g_hash_table_new_full(NULL, NULL, NULL, g_free)),
        .call_counts = arena_take_table(arena, g_hash_table_new_full(NULL, NULL, NULL, g_free))};
    list_add(program->modules, module);
    table_put(program->modules_by_path, arena_text(arena, path), module);
    return module;
}

Facts *program_facts(Program *program, const Function *function)
{
    Facts *facts = g_hash_table_lookup(program->facts, function);
    if (!facts) {
        facts = arena_make(program->arena, Facts);
        facts->function = function;
        table_put(program->facts, function, facts);
        list_add(program->all_facts, facts);
    }
    return facts;
}

double module_number(GHashTable *table, uint64_t address)
{
    const double *number = g_hash_table_lookup(table, GSIZE_TO_POINTER(address));
    return number ? *number : 0;
}

static double add_number(GHashTable *table, uint64_t address, double amount)
{
    double *number = g_hash_table_lookup(table, GSIZE_TO_POINTER(address));
    if (!number)
        g_hash_table_insert(table, GSIZE_TO_POINTER(address), number = g_new0(double, 1));
    return *number += amount;
}

Module *program_module(Program *program, const char *path)
{
    Module *module = g_hash_table_lookup(program->modules_by_path, path);
    return module ? module
                  : program_add_module(program, path, image_read(program->functions, path, false));
}

const Function *program_function_at(Program *program, Place place)
{
    const Module *module = program_module(program, place.object);
    const Scope *scope = module->image ? image_scope_at(module->image, place.address) : NULL;
    if (scope)
        return scope->function;
    g_autofree char *name = g_strdup_printf(*module->name == '[' ? "%s" : "[%s]", module->name);
    return functions_from_symbol(program->functions, name);
}

static void add_cost(void *data, Place place, double cost)
{
    Program *program = data;
    Module *module = program_module(program, place.object);
    Facts *facts = program_facts(program, program_function_at(program, place));
    cost *= program->weight;
    if (!facts->costs)
        facts->costs = arena_array(program->arena, sizeof(double));
    g_array_set_size(facts->costs, MAX(facts->costs->len, program->round + 1));
    g_array_index(facts->costs, double, program->round) += cost;
    facts->cost += cost;
    double here = module->own ? add_number(module->costs, place.address, cost) : 0;
    if (here > facts->home_cost && image_symbol_at(module->image, place.address)) {
        facts->home = image_symbol_at(module->image, place.address);
        facts->home_cost = here;
    }
}

static void add_calls(void *data, Place site, Place callee, double count)
{
    Program *program = data;
    const Module *module = program_module(program, site.object);
    const Function *caller = program_function_at(program, site);
    if (module->own)
        add_number(module->call_counts, site.address, count * program->weight);
    module = program_module(program, callee.object);
    const Symbol *symbol = module->image ? image_symbol_at(module->image, callee.address) : NULL;
    /* callgrind takes a jump to a function's cold part, and the one back, for calls. */
    if (symbol && symbol->address == callee.address &&
        !(strchr(symbol->name, '.') && symbol->function == caller) &&
        !strstr(symbol->name, ".cold"))
        program_facts(program, symbol->function)->calls += count * program->weight;
}

ProfileSink program_sink(Program *program)
{
    return (ProfileSink){add_cost, add_calls, program};
}

const char *program_source_line(Program *program, const char *file, int line)
{
    Strings *lines = file ? g_hash_table_lookup(program->source_lines, file) : NULL;
    if (file && !lines) {
        g_autofree char *path = path_resolve(file, program->functions->root);
        lines = arena_list(program->arena);
        for (char *text = arena_keep(program->arena, file_text(path), g_free); text;)
            list_add(lines, g_strstrip(strsep(&text, "\n")));
        table_put(program->source_lines, arena_text(program->arena, file), lines);
    }
    return lines && line > 0 && (guint)line <= lines->len ? AT(lines, line - 1) : NULL;
}
