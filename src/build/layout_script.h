/* Linker scripts that place the same code at other addresses. They touch only .text, so symbols
 * resolve and constructors run as before. */
#pragma once

#include "binary/link_map.h"

/* Puts random gaps before and between the project's sections. Unless `keep_order`, also shuffles
 * the objects, among those that are equally hot or cold. */
char *layout_script(const LinkMap *map, GRand *random, bool keep_order);

/* The share of the project's hot code, or of all of it where none is marked hot, that lies at
 * another address in `after`. */
double layout_moved_share(const LinkMap *before, const LinkMap *after);
