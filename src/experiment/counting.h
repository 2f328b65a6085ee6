/* An Instrument that counts the instructions of each run with valgrind. */
#pragma once

#include "experiment/instrument.h"

/* `arena` owns the result, and its folder. Counts are for each operation where a run tells how many
 * it did. A server's are less those of starting and stopping it. */
const Instrument *counting_instrument(Arena *arena, GError **error);
