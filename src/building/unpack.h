#pragma once

#include "base/base.h"

/* Fills the empty folder `target`. Returns the root of the source: that, or the one folder in it.
 */
char *unpack_tarball(const char *tarball, const char *target, GError **error);
