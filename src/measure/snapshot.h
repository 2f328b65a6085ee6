/* A copy of a data folder as the setup left it, from which the folder is put back. */
#pragma once

#include "base/base.h"

typedef struct Snapshot Snapshot;

/* Copies `folder` to the new folder `copy`. */
Snapshot *snapshot_take(const char *folder, const char *copy, GError **error);
/* Removes the copy. */
void snapshot_free(Snapshot *snapshot);

/* Only what changes from now on will be put back. So a program in the folder that buildoff has
 * relinked in the meantime stays as it is. Does nothing while the folder is guarded already. */
void snapshot_guard(Snapshot *snapshot);
/* Undoes those changes, and ends the guard. It writes only the parts of files that differ. No
 * process may be using the folder. Does nothing unless the folder is guarded. */
bool snapshot_put_back(Snapshot *snapshot, GError **error);
