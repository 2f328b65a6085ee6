#include "base/arena.h"

typedef struct Kept {
    void *thing;
    GDestroyNotify release;
    struct Kept *earlier;
} Kept;

struct Arena {
    Kept *newest;
};

Arena *arena_new(void)
{
    return g_new0(Arena, 1);
}

void arena_free(Arena *arena)
{
    while (arena && arena->newest) {
        Kept *kept = arena->newest;
        arena->newest = kept->earlier;
        kept->release(kept->thing);
        g_free(kept);
    }
    g_free(arena);
}

void *arena_keep(Arena *arena, void *thing, GDestroyNotify release)
{
    if (thing)
        arena->newest = g_memdup2(&(Kept){thing, release, arena->newest}, sizeof(Kept));
    return thing;
}

const char *arena_text(Arena *arena, const char *text)
{
    return arena_take_text(arena, g_strdup(text));
}

const char *arena_take_text(Arena *arena, char *text)
{
    return arena_keep(arena, text, g_free);
}

const char *arena_printf(Arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return arena_take_text(arena, text);
}

void *arena_list(Arena *arena)
{
    return arena_keep(arena, list_new(), list_free);
}

GHashTable *arena_take_table(Arena *arena, GHashTable *table)
{
    return arena_keep(arena, table, (GDestroyNotify)g_hash_table_unref);
}

GArray *arena_array(Arena *arena, size_t item_size)
{
    return arena_keep(arena, g_array_new(false, true, (guint)item_size),
                      (GDestroyNotify)g_array_unref);
}

const char *arena_join(Arena *arena, const char *first, const char *joint, const char *second)
{
    return first && second ? arena_printf(arena, "%s%s%s", first, joint, second)
           : first         ? first
                           : second;
}
