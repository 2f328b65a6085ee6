/* The process's environment, read by the rules of real.h. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#pragma GCC visibility push(hidden)

/* The value of `name` among `variables`, or NULL. `variables` may be NULL too. */
const char *variables_find(char *const *variables, const char *name);
/* libc's `environ`, which is NULL until libc has started. */
char *const *variables_of_process(void);
/* Like getenv, but it also works before libc has started. Returns whether `name` is set, and
 * copies as much of its value as fits into `value`, whose `size` must be at least 1. */
bool variable_read(const char *name, char *value, size_t size);

#pragma GCC visibility pop
