/* Owns the many small parts of one large structure, so that they can refer to each other freely. */
#pragma once

#include "base/base.h"

typedef struct Arena Arena;

Arena *arena_new(void);
void arena_free(Arena *arena);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Arena, arena_free)

/* Takes `thing`, which may be NULL, and returns it. */
void *arena_keep(Arena *arena, void *thing, GDestroyNotify release);
#define arena_make(arena, Type) ((Type *)arena_keep((arena), g_new0(Type, 1), g_free))

const char *arena_text(Arena *arena, const char *text);
const char *arena_take_text(Arena *arena, char *text);
const char *arena_printf(Arena *arena, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* With `joint` between them; or the one that is not NULL, as it is. */
const char *arena_join(Arena *arena, const char *first, const char *joint, const char *second);
/* An empty list that does not own its items. */
void *arena_list(Arena *arena);
#define arena_take_list(arena, list) ((__typeof__(list))arena_keep((arena), (list), list_free))
GHashTable *arena_take_table(Arena *arena, GHashTable *table);
GArray *arena_array(Arena *arena, size_t item_size);
