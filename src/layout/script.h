/* Linker scripts that place the same code at other addresses. They touch only .text, so symbols
 * resolve and constructors run as before. */
#pragma once

#include "binary/link_map.h"

/* In bytes: before all code, and between two parts of it. */
int layout_first_gap(GRand *random);
int layout_gap(GRand *random);

/* Puts random gaps before and between the project's sections. Unless `keep_order`, also shuffles
 * the objects, among those that are equally hot or cold. */
char *layout_script(const LinkMap *map, GRand *random, bool keep_order);

/* The share of the project's hot code in `plain`, or of all of it where none is marked hot, that
 * two layouts have at different addresses. */
double layout_moved_share(const LinkMap *plain, const LinkMap *one, const LinkMap *other);
