/* Whether a series of values has come to rest. */
#pragma once

#include <stddef.h>

/* How far the values move over their last three quarters, if they move steadily and are still doing
 * so at the end. Else 0. A jump, or the ups and downs of a busy machine, are no such movement. */
double trend_of(const double *values, size_t n, double significance);
