/* The sections `variants` and `workloads`, whose entries inherit from each other through `like`. */
#pragma once

#include "study/document.h"

enum { MAX_STUDY_BYTES = 1 << 20 };

/* The entries, each with all the keys that it inherits. `what` is "variant" or "workload". `arena`
 * owns the result. */
EntryList *resolve_section(Arena *arena, const Node *section, const char *what, GError **error);
