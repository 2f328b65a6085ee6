/* Saves a linker's command, and the objects and archives that it names. */
#pragma once

#include "helper/shim/rules.h"

/* `words` has the linker first, and no response files. `folder` is the link's. */
void link_inputs_save(const Rules *rules, const char *folder, const List *words);
/* A hard link, or else a copy. */
bool keep_file(const char *from, const char *to);
