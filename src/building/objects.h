/* Accounts for every object in a link: by its content, since builds rename and archive them. */
#pragma once

#include "building/link.h"

#define BYPASS_ADVICE \
    "another compiler made it (name that as 'cc'), or one that buildoff cannot reach by its path"

/* Notes the objects that the shim has compiled since the last call, and frees their space.
 * `in_full` is false where they lacked the LTO or PGO that the variant asks for. */
bool objects_collect(const Recipe *recipe, bool in_full, GError **error);

typedef struct Objects Objects;

/* `arena` owns the result. */
Objects *objects_load(Arena *arena, const Recipe *recipe, const LinkList *links);
/* Fails if `link` took C or C++ of the project that did not get the variant's flags. Sets its
 * `lto`. */
bool objects_check(Objects *objects, Link *link, GError **error);
/* Sentences that name the other objects without those flags, in all links checked so far. */
Strings *objects_without_flags(const Objects *objects);
