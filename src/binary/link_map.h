/* Where a linker put its inputs' code, from the map that GNU ld, gold, lld or mold writes. */
#pragma once

#include "base/arena.h"

/* What compilers and linkers call the objects that LTO makes. It suits grep -E too. */
#define LTO_OBJECTS \
    "\\.ltrans|\\.debug\\.temp\\.o|lto-llvm-|\\.lto\\.|lto\\.tmp|/links/[[:alnum:]]+/lto\\.o"

enum { MOST_MAP_ENTRIES = 2000000 };

typedef struct {
    const char *file;
    const char *member; /* NULL unless `file` is an archive */
    bool of_system;     /* it belongs to the compiler or the system's libraries */
} MapInput;
DEFINE_LIST(MapInputList, MapInput)

typedef struct {
    const MapInput *input;
    const char *name;
    uint64_t address, size;
} InputSection;
DEFINE_LIST(InputSectionList, InputSection)

typedef struct {
    Arena *arena;
    MapInputList *inputs;       /* each that gave the result anything, once */
    InputSectionList *sections; /* those named .text*, not empty, in the map's order */
    bool by_gnu_ld;
    bool cut_short; /* at MOST_MAP_ENTRIES inputs and sections, or at their names' limit */
} LinkMap;

/* A missing file gives an empty map. */
LinkMap *link_map_read(const char *path);
void link_map_free(LinkMap *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LinkMap, link_map_free)
