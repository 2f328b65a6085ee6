/* Rebuilds Results from their records, of which any may be missing. */
#pragma once

#include "model/results.h"
#include "store/index.h"

typedef struct Replay Replay;

/* `index` is of the file that the records come from. */
Replay *replay_new(Results *results, const StoreIndex *index);
void replay_free(Replay *replay);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Replay, replay_free)

/* False for a damaged record, or for NULL, which stands for a line that is no JSON. Kinds of
 * record that this version does not know are passed over. */
bool replay_record(Replay *replay, json_t *record);
/* The same for a record of a series that an earlier run wrote. It becomes part of no session. */
bool replay_earlier_record(Replay *replay, json_t *record);
/* How many records belonged to a series that is defined nowhere. */
int replay_orphans(const Replay *replay);
