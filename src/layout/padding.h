/* Other layouts from linkers that take no script for it, as gold and mold: objects that hold only
 * a gap go between the inputs. These keep their order, and an archive moves as a whole. */
#pragma once

#include "building/relink.h"

/* The arguments of `relink`, with random gaps. */
Strings *layout_padding(const Relink *relink, GRand *random, GError **error);
