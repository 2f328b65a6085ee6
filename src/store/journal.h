/* What a search has found out, kept so that it can be resumed. The search takes the same steps
 * again, and each one that is here costs no time. */
#pragma once

#include "base/json.h"

typedef struct Journal Journal;

/* Entries made under another `key`, or any if `fresh`, are passed over. */
Journal *journal_open(const char *path, const char *key, bool fresh, GError **error);
void journal_free(Journal *journal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Journal, journal_free)

/* NULL if the step is new. */
json_t *journal_find(const Journal *journal, const char *step);
/* Takes `outcome`, an object, and keeps it for this command alone. That is for a failure, which
 * the machine may have caused. */
void journal_add_for_now(Journal *journal, const char *step, json_t *outcome);
/* The same for good. */
bool journal_add(Journal *journal, const char *step, json_t *outcome, GError **error);
