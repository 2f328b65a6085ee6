/* Sources that are not yet folders. Both functions fill the empty folder `target`. */
#pragma once

#include "base/base.h"

/* Returns the root of the source: `target`, or the one folder in it. */
char *unpack_tarball(const char *tarball, const char *target, GError **error);
/* `source` may be any folder of the repository, which is only read. */
bool unpack_revision(const char *source, const char *ref, const char *target, GError **error);
