/* Where a linker put its inputs' code, from the map that GNU ld, gold, lld or mold writes. */
#pragma once

#include "base/arena.h"

typedef struct {
    const char *file;
    const char *member; /* NULL unless `file` is an archive */
    const char *name;
    uint64_t address, size;
} InputSection;
DEFINE_LIST(InputSectionList, InputSection)

typedef struct {
    Arena *arena;
    InputSectionList *sections; /* those named .text*, not empty, in the map's order */
    Strings *loaded;            /* every input file in order; only GNU ld tells */
} LinkMap;

LinkMap *link_map_parse(const char *text);
/* A missing file gives an empty map. */
LinkMap *link_map_read(const char *path);
void link_map_free(LinkMap *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LinkMap, link_map_free)

/* Whether some of the code came out of link-time optimisation. */
bool link_map_shows_lto(const LinkMap *map);
/* Whether it belongs to the compiler or the system's libraries. */
bool input_is_from_system(const InputSection *section);
