/* A look at the files of the project in `folder`, for writing a first study. */
#pragma once

#include "base/base.h"

#define CMAKE_FILES "(^|/)CMakeLists\\.txt$"

bool project_has(const char *folder, const char *name);
/* NULL if it cannot be read. */
char *project_text(const char *folder, const char *name);
/* The texts of the files whose relative path matches `paths`. */
Strings *project_texts(const char *folder, const char *paths);
bool project_mentions(const char *folder, const char *paths, const char *pattern);
