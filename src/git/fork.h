/* Where two lines of commits part. */
#pragma once

#include "base/base.h"

typedef struct {
    char *commit;     /* the latest that both have; NULL if git knows none */
    int base_ahead;   /* the number of commits since then that only the base has */
    int branch_ahead; /* likewise */
} Fork;

/* Both are hashes. `branch` is NULL for the working tree, which has HEAD and what is being merged.
 */
bool git_find_fork(const char *folder, const char *base, const char *branch, Fork *fork,
                   GError **error);
void fork_clear(Fork *fork);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fork, fork_clear)
