/* The model as JSON, and back. Reading accepts anything, and fills gaps with safe values. */
#pragma once

#include "model/results.h"

json_t *session_to_record(const Session *session);
void session_from_record(Arena *arena, json_t *record, Session *session);

json_t *variant_to_record(const VariantResult *variant);
void variant_from_record(Arena *arena, json_t *record, VariantResult *variant);

json_t *series_to_record(const Series *series);
/* False if the record makes no sense. */
bool series_from_record(Arena *arena, json_t *record, Series *series);

/* These two add their members to `record`. */
void sample_to_record(const Sample *sample, json_t *record);
void round_to_record(const Round *round, json_t *record);
/* False if the record makes no sense. */
bool sample_from_record(json_t *record, Sample *sample);
bool round_from_record(json_t *record, Round *round);
