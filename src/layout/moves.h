/* Leads from an address in a relinked file back to the same code in the file that was built. */
#pragma once

#include "binary/link_map.h"

/* `repeat` is the map of the plain repeat of the link, whose inputs `relinked` has too. */
GArray *layout_moves_new(const LinkMap *relinked, const LinkMap *repeat, const LinkMap *original);
/* 0 outside the sections of code that the maps have. */
uint64_t layout_moves_undo(const GArray *moves, uint64_t address);
