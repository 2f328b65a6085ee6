/* A call path in few words. */
#pragma once

#include "explain/profile.h"

enum { SHOWN_PATHS = 12 };

/* Its end, and whatever tells it from others among the first `shown` of `paths`. */
char *path_describe(const Path *path, const PathList *paths, guint shown);
