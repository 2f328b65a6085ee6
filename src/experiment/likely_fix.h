/* What to tell of a workload that fails on a build. */
#pragma once

#include "building/recipe.h"

/* Adds it to `error`. */
void quote_command(const char *command, GError **error);
/* Adds the command at fault to `error`, and the likely fix where one shows. */
void explain_failure(const Recipe *recipe, const Workload *workload, GError **error);

/* Of the files in $STUDY that `command` names and does not redirect output to, the first that is
 * missing; or NULL. The name is relative to $STUDY. */
char *find_missing_study_file(const Study *study, const char *command);
/* "; did you mean 'x'?" for a file in `folder` that is missing; or "". */
char *suggest_file(const char *folder, const char *relative);
/* "; it is in Debian's package x" for a load generator; or "". */
char *suggest_package(const char *program);
