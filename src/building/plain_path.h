/* A path to the builds with no odd character in it. What buildoff adds to a command passes through
 * PATH, LD_PRELOAD, the makefiles of LTO and the linker's patterns, which each give a meaning to
 * some. The project itself sees its real path. */
#pragma once

#include "base/base.h"

/* `builds` itself where that is plain; else the same name of a link each time. */
char *plain_path_to(const char *builds);
/* Makes that link, if one is needed. */
bool plain_path_make(const char *builds, const char *plain, GError **error);
/* A sentence to add to a build's failure if `builds` has an odd character; else "". */
char *plain_path_hint(const char *builds);
