#include "explain/frames.h"

/* From the start of a direct call to its last byte, on the machines that objdump is read for. */
enum { SHORTEST_CALL = 3, LONGEST_CALL = 5 };
enum { MOST_JUMPS = 8 };

static const Facts *callee_at(const Module *module, uint64_t address)
{
    const Facts *callee = NULL;
    for (uint64_t back = SHORTEST_CALL; !callee && back <= LONGEST_CALL; back++)
        callee = g_hash_table_lookup(module->callees, GSIZE_TO_POINTER(address - back));
    return callee;
}

/* `called` differs from the function of `scope` if it ended by jumping there. */
static void add_own_frame(FunctionList *frames, const Scope *scope, const Facts *called)
{
    guint start = frames->len;
    for (; scope; scope = scope->caller)
        list_insert(frames, start, scope->function);
    if (called && called->function != AT(frames, start))
        list_insert(frames, start, called->function);
}

/* The jump that led to `reached`: the only one, or one to a name that is part of that one's, as
 * memcpy is of __memcpy_avx. */
static const Facts *follow_jump(Program *program, const Facts *from, const Function *reached)
{
    for (guint i = 0; from->jumps_to && i < from->jumps_to->len; i++)
        if (from->jumps_to->len == 1 || strstr(reached->name, AT(from->jumps_to, i)->name))
            return program_facts(program, AT(from->jumps_to, i));
    return NULL;
}

/* `called` is the build's own if it left by a jump. */
static void add_foreign_frame(Program *program, FunctionList *frames, Place place,
                              const Facts *called)
{
    const Function *reached = program_function_at(program, place);
    for (int jumps = 0; called && called->own && jumps < MOST_JUMPS; jumps++) {
        list_add(frames, called->function);
        called = follow_jump(program, called, reached);
    }
    list_add(frames, called ? called->function : reached);
}

/* The insides of the C library are left out, as they are for a build. */
static bool is_installed_code(const Program *program, const Module *module)
{
    return program->installed && module->image && !g_str_has_prefix(module->name, "libc.so") &&
           !g_str_has_prefix(module->name, "ld-");
}

/* All code that a stripped file has no symbol for bears the file's name, and makes one frame. */
static void add_installed_frame(FunctionList *frames, const Function *function)
{
    if (!frames->len || AT(frames, frames->len - 1) != function)
        list_add(frames, function);
}

static void drop_start_up(FunctionList *frames)
{
    /* A stripped program has no symbol for _start. */
    bool starts =
        frames->len && (g_str_equal(AT(frames, 0)->name, "_start") ||
                        (frames->len > 1 && g_str_equal(AT(frames, 1)->name, "__libc_start_main")));
    guint count = starts ? MIN(frames->len, 2) : 0;
    for (guint i = 0; count && i < frames->len; i++)
        if (g_str_equal(AT(frames, i)->name, "main")) {
            count = i;
            break;
        }
    list_remove_first(frames, count);
}

FunctionList *frames_of(Program *program, const Stack *stack)
{
    FunctionList *frames = list_new();
    const Facts *called = NULL;
    bool in_own_code = false;
    for (guint i = stack->frames->len; i-- > 0;) {
        Place place = FRAME(stack, i);
        const Module *module = program_module(program, place.object);
        const Scope *scope = module->own ? image_scope_at(module->image, place.address) : NULL;
        bool installed = is_installed_code(program, module);
        if (scope)
            add_own_frame(frames, scope, called);
        else if (installed)
            add_installed_frame(frames, program_function_at(program, place));
        else if (in_own_code)
            add_foreign_frame(program, frames, place, called);
        in_own_code = scope || installed;
        called = scope ? callee_at(module, place.address) : NULL;
    }
    drop_start_up(frames);
    if (!frames->len && stack->frames->len)
        list_add(frames, program_function_at(
                             program, (Place){FRAME(stack, stack->frames->len - 1).object, 0}));
    if (stack->cut_short)
        list_insert(frames, 0, functions_from_symbol(program->functions, CUT_SHORT));
    if (stack->activity == IN_KERNEL || !frames->len)
        list_add(frames, functions_from_symbol(program->functions, stack->activity == IN_KERNEL
                                                                       ? KERNEL_OBJECT
                                                                       : UNKNOWN_OBJECT));
    return frames;
}
