/* The variants that tuning made. */
#pragma once

#include "base/json.h"
#include "model/study.h"

/* The keys in which `variant` differs from `base`, as a study would have them. */
json_t *tuned_variant_keys(const Variant *variant, const Variant *base);
/* Fails if a file of the user's is where such variants are recorded. */
bool tuned_variants_check(const char *work, GError **error);
/* Records a variant that tuning made, so that other commands can take its name. */
bool tuned_variant_save(const Study *study, const char *work, const Variant *variant,
                        const Variant *base, GError **error);
/* Adds it to the study, if the study has none of that name and one is recorded. */
void tuned_variant_load(Study *study, const char *work, const char *name);
