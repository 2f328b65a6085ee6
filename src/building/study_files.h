/* The files of the user's that a study's commands name through $STUDY, for a pack or an export to
 * carry. No key rests on them: a file that is missed fails the command that needs it. */
#pragma once

#include "model/study.h"

/* Add those that exist to `paths`, each once. */
void study_add_build_paths(const Study *study, const BuildSpec *spec, Strings *paths);
void study_add_workload_paths(const Study *study, const Workload *workload, Strings *paths);
/* The deepest folder that holds the study's folder and all of `paths`. */
char *study_common_folder(const Study *study, const Strings *paths);
