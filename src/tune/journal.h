/* What a search has found out, kept so that it can be resumed. The search takes the same steps
 * again, and each one that is here costs no time. */
#pragma once

#include "base/json.h"
#include "model/study.h"

typedef struct Journal Journal;

/* Entries made under another `key`, or any if `fresh`, are passed over. */
Journal *journal_open(const char *work, const char *key, bool fresh, GError **error);
void journal_free(Journal *journal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Journal, journal_free)

/* NULL if the step is new. */
json_t *journal_find(const Journal *journal, const char *step);
/* Takes `outcome`, an object. */
bool journal_add(Journal *journal, const char *step, json_t *outcome, GError **error);

/* The keys in which `variant` differs from `base`, as a study would have them. */
json_t *tuned_variant_keys(const Variant *variant, const Variant *base);
/* Records a variant that tuning made, so that other commands can take its name. */
bool tuned_variant_save(const char *work, const Variant *variant, const Variant *base,
                        GError **error);
/* Adds it to the study, if the study has none of that name and one is recorded. */
void tuned_variant_load(Study *study, const char *work, const char *name);
