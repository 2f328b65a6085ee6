#include "explain/program_code.h"

#include "base/files.h"
#include "building/relink.h"
#include "helper/protocol.h"

char *program_file_with_symbols(const Recipe *recipe, const Link *link, GError **error)
{
    g_autofree char *path = path_join(link->folder, LINK_OUTPUT);
    if (image_has_section(path, ".symtab"))
        return g_steal_pointer(&path);
    replace_text(&path, path_join(link->folder, "unstripped"));
    g_autoptr(Code) code = relink_unstripped(recipe, link, NULL, path, error)
                               ? code_read(path, recipe->folder_name)
                               : NULL;
    if (code && (g_str_equal(code->hash, link->code->hash) ||
                 fail(error, "linking it again gives other addresses")))
        return g_steal_pointer(&path);
    g_prefix_error(error,
                   "%s is stripped, and its symbols cannot be had back: ", path_name(link->name));
    return NULL;
}

/* A function that is cold as a whole has no mark in its name. */
static void mark_cold_sections(const Image *image, const Link *link)
{
    g_autoptr(LinkMap) map = link_map_of(link);
    EACH (const InputSection, section, map->sections) {
        if (!g_str_has_prefix(section->name, ".text.unlikely") &&
            !g_str_has_prefix(section->name, ".text.split"))
            continue;
        for (uint64_t at = section->address; at < section->address + section->size;) {
            Symbol *symbol = image_symbol_at(image, at);
            at = symbol ? symbol->address + symbol->size : at + 1;
            if (symbol)
                symbol->cold = true;
        }
    }
}

static void measure_symbol(Program *program, const Image *image, const Symbol *symbol)
{
    Facts *whole = program_facts(program, symbol->function);
    whole->symbol_bytes += symbol->size;
    whole->own = true;
    for (uint64_t at = symbol->address, end = at + symbol->size, start; (start = at) < end;) {
        const Scope *scope = image_scope_at(image, at);
        while (at < end && image_scope_at(image, at) == scope)
            at++;
        Facts *facts = scope ? program_facts(program, scope->function) : whole;
        facts->own = true;
        facts->bytes += at - start;
        facts->cold_bytes += symbol->cold ? at - start : 0;
        if (!facts->home || (facts->home->cold && !symbol->cold))
            facts->home = symbol;
    }
}

void program_measure_module(Program *program, Module *module)
{
    const Image *image = module->image;
    bool bolted = image_has_section(image->path, ".note.bolt_info");
    if (!bolted)
        mark_cold_sections(image, module->link);
    module->sets_cold_apart =
        bolted || (image->is_x86 && program->recipe->toolchain->family == &gcc_family);
    /* A wrapper that was inlined may have no instruction left. */
    EACH (const Scope, scope, image->scopes)
        program_facts(program, scope->function)->own = true;
    EACH (const Symbol, symbol, image->symbols) {
        measure_symbol(program, image, symbol);
        module->sets_cold_apart |= symbol->function->file && strstr(symbol->name, ".cold");
    }
}

typedef struct {
    Program *program;
    Module *module;
    GHashTable *exported; /* the Function for each symbol of the build's own */
} Reader;

static const Function *callee_of(const Reader *reader, const Symbol *symbol,
                                 const Instruction *instruction)
{
    if (instruction->import) {
        g_autofree char *name = g_strndup(instruction->import, strcspn(instruction->import, "@"));
        const Function *own = g_hash_table_lookup(reader->exported, name);
        /* Through a variable that points to a function, there is no @. */
        if (own || instruction->target || strchr(instruction->import, '@'))
            return own ? own : functions_from_symbol(reader->program->functions, name);
    }
    const Image *image = reader->module->image;
    const Symbol *target = instruction->target && instruction->lands_on < 0
                               ? image_symbol_at(image, instruction->target)
                               : NULL;
    if (!target || target->address != instruction->target || strstr(target->name, ".cold"))
        return NULL;
    const Scope *scope = image_scope_at(image, instruction->address);
    bool own_part = strstr(target->name, ".part.") &&
                    (scope ? scope->function : symbol->function) == target->function;
    return own_part ? NULL : target->function;
}

static bool ends_block(const GArray *instructions, guint index)
{
    Flow flow = INSTRUCTION(instructions, index)->flow;
    return index + 1 == instructions->len || INSTRUCTION(instructions, index + 1)->is_target ||
           (flow != FLOW_ON && flow != FLOW_CALL);
}

/* One through a register may also be a switch. */
static void note_jump(const Reader *reader, const Symbol *symbol, const Call *call)
{
    Facts *facts = program_facts(reader->program, symbol->function);
    facts->jumps_to = facts->jumps_to ? facts->jumps_to : arena_list(reader->program->arena);
    if (call->callee && !list_has(facts->jumps_to, call->callee))
        list_add(facts->jumps_to, call->callee);
    for (const Scope *scope = image_scope_at(reader->module->image, call->address); scope;
         scope = scope->caller)
        table_put(reader->program->jumping, scope->function->family, NULL);
}

static void add_calls(const Reader *reader, const Symbol *symbol, const GArray *instructions)
{
    Module *module = reader->module;
    uint64_t last_return = UINT64_MAX, block_start = symbol->address;
    for (guint i = 0; i < instructions->len; i++)
        if (INSTRUCTION(instructions, i)->flow == FLOW_RETURN)
            last_return = INSTRUCTION(instructions, i)->address;
    for (guint i = 0, first_call = module->calls->len; i < instructions->len; i++) {
        const Instruction *instruction = INSTRUCTION(instructions, i);
        Call call = {instruction->address, callee_of(reader, symbol, instruction), 0,
                     instruction->address > last_return};
        if (call.callee) {
            g_array_append_val(module->calls, call);
            g_hash_table_insert(module->callees, GSIZE_TO_POINTER(call.address),
                                program_facts(reader->program, call.callee));
        }
        if (instruction->flow != FLOW_CALL &&
            (call.callee || (instruction->flow == FLOW_JUMP && !instruction->target)))
            note_jump(reader, symbol, &call);
        if (!ends_block(instructions, i))
            continue;
        uint64_t block_end = instruction->address + instruction->size;
        for (; first_call < module->calls->len; first_call++)
            CALL(module, first_call)->block_bytes = block_end - block_start;
        block_start = block_end;
    }
}

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ (hash >> 29);
}

/* Summed, so that the order of symbols does not matter; each term holds the one before it. */
static void read_symbol(const Symbol *symbol, const GArray *instructions, void *data)
{
    const Reader *reader = data;
    Facts *facts = NULL;
    uint64_t before = 0;
    for (guint i = 0; i < instructions->len; i++) {
        const Instruction *instruction = INSTRUCTION(instructions, i);
        const Scope *scope = image_scope_at(reader->module->image, instruction->address);
        const Function *function = scope ? scope->function : symbol->function;
        if (!facts || facts->function != function) {
            facts = program_facts(reader->program, function);
            before = 0;
        }
        int distance = instruction->lands_on < 0 ? 0 : instruction->lands_on - (int)i;
        before = mix(mix(before, g_str_hash(instruction->text)), (uint64_t)distance);
        facts->hash += before;
    }
    add_calls(reader, symbol, instructions);
}

bool program_read_instructions(Program *program, GError **error)
{
    g_autoptr(GHashTable) exported = g_hash_table_new(g_str_hash, g_str_equal);
    EACH (const Module, module, program->modules)
        for (guint i = 0; module->own && i < module->image->symbols->len; i++) {
            const Symbol *symbol = AT(module->image->symbols, i);
            if (symbol->global)
                table_put(exported, symbol->name, symbol->function);
        }
    EACH (Module, module, program->modules)
        if (module->own && !disassemble(module->image, program->objdump, NULL, read_symbol,
                                        &(Reader){program, module, exported}, error))
            return false;
    return true;
}
