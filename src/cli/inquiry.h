/* The options of `explain`, `advise` and `export`, whose one argument is a variant. */
#pragma once

#include "cli/options.h"
#include "explain/inquiry.h"

/* Loads the study and locks the store. For `explain` the argument may be a revision. It may be left
 * out for `advise`, and for `explain` where the study has only one variant. */
bool options_open_inquiry(Options *options, const char *command, Inquiry *inquiry, GError **error);
