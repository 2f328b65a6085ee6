/* Timers that the kernel keeps, and that a stop therefore does not hold back. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Call when one is armed to fire `in_ns` from now; 0 disarms it. */
__attribute__((visibility("hidden"))) void timer_note(int64_t in_ns, bool repeats);
