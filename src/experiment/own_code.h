/* What the warm-up showed of each variant's own programs and libraries. */
#pragma once

#include "experiment/active.h"

/* Completes the proof, and fills in what the result says of the code. A variant whose proof fails
 * is taken out. */
bool own_code_conclude(Store *store, const ActiveCellList *cells, ActiveVariant *variant,
                       GError **error);
void own_code_note_clients(Store *store, const ActiveCell *cell);
/* The files that no other build's variant runs, as all run a client in $BASELINE_PREFIX. */
OwnFileList *own_code_unshared(const ActiveCellList *cells, const Build *build);
/* The build's proof without such a client, unless others run their own copy of it too. `arena`
 * owns the result. */
const Proof *own_code_studied(Arena *arena, const ActiveCellList *cells, const Build *build);
/* Whether the `run` command is part of what is compared, and not just a server's client. */
bool own_code_includes_client(const ActiveCell *cell, const CellVariant *entry);
/* `arena` owns the result. */
Preloading own_code_preloading(Arena *arena, const ActiveCellList *cells,
                               const ActiveVariant *variant);
