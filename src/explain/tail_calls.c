#include "explain/tail_calls.h"

SeenCalls seen_calls_new(Arena *arena, const Program *program)
{
    return (SeenCalls){program, arena_take_table(arena, g_hash_table_new(NULL, NULL))};
}

static void *call_key(const FunctionList *frames, guint caller, guint callee)
{
    return GSIZE_TO_POINTER(g_str_hash(AT(frames, caller)->family) * UINT64_C(0x9e3779b97f4a7c15) +
                            g_str_hash(AT(frames, callee)->family));
}

void seen_calls_add(const SeenCalls *seen, const FunctionList *frames)
{
    for (guint i = 1; i < frames->len; i++)
        g_hash_table_add(seen->calls, call_key(frames, i - 1, i));
}

/* How many frames after `caller` it skips. */
static guint count_skipped(const SeenCalls *other, const FunctionList *frames, guint caller)
{
    bool all_seen = true;
    for (guint last = caller + 1; last + 1 < frames->len; last++) {
        if (!g_hash_table_contains(other->program->jumping, AT(frames, last)->family))
            break;
        all_seen &= g_hash_table_contains(other->calls, call_key(frames, last - 1, last)) &&
                    g_hash_table_contains(other->calls, call_key(frames, last, last + 1));
        if (!all_seen && g_hash_table_contains(other->calls, call_key(frames, caller, last + 1)))
            return last - caller;
    }
    return 0;
}

void seen_calls_align(const SeenCalls *other, FunctionList *frames)
{
    for (guint caller = 0; caller < frames->len; caller++)
        for (guint count = count_skipped(other, frames, caller); count; count--)
            list_remove_at(frames, caller + 1);
}
