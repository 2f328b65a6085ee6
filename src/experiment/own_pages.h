/* Which files are moved in memory between rounds; measure/pages.h says why. */
#pragma once

#include "experiment/active.h"

/* The programs and libraries that only some of `variants` load, and that relinking does not write
 * anew. Adds to `unmoved` the names of the variants whose files cannot move. No server may be up.
 */
Strings *own_pages_choose(const CellVariantList *variants, bool relinks, Strings *unmoved);
