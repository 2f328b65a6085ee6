/* Why a thread is blocked, by the names of the functions that it is in. */
#pragma once

#include "profiler/stacks.h"

/* Sets the activity and the kind of `stack`. Both texts have names with spaces between them. */
void wait_cause_find(const char *in_kernel, const char *outside, Stack *stack);

/* Appends the names of those `addresses` that are in the kernel's code, if it shows its symbols. */
void kernel_names(const uint64_t *addresses, size_t count, GString *names);
