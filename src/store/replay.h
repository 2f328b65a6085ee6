/* Rebuilds Results from their records, of which any may be missing. */
#pragma once

#include "model/results.h"

typedef struct Replay Replay;

Replay *replay_new(Results *results);
void replay_free(Replay *replay);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Replay, replay_free)

/* False for a damaged record, or for NULL, which stands for a line that is no JSON. Kinds of
 * record that this version does not know are passed over. */
bool replay_record(Replay *replay, json_t *record);
/* Whether `record`, which may be NULL, is the first of another command's. */
bool replay_begins_run(const Replay *replay, const json_t *record);
/* How many records belonged to a series that is defined nowhere. */
int replay_orphans(const Replay *replay);
