/* What a step can have learned from a file, in a form that tells when that has changed. */
#pragma once

#include "base/base.h"

typedef enum { FILE_READ = 'A', FILE_LISTED = 'B', FILE_LOOKED_AT = 'C' } FileUse;

#define FILE_MISSING "missing"

/* The listing of `study_folder` leaves out `work`, and reports. */
char *file_state(const char *path, FileUse use, const char *study_folder, const char *work);
/* Whether it belongs to the distribution, and not to the user. */
bool file_is_of_system(const char *path);
/* Whether it shows the machine's passing state, or caches what other files say. */
bool file_is_volatile(const char *path);
