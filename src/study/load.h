/* From a study file to a Study. */
#pragma once

#include "model/study.h"

/* Errors start with "file:line:column: ". `generators` names the load generators. */
Study *study_load(const char *path, const Strings *generators, GError **error);
