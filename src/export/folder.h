/* The folder that an export goes to, where the user may have files of their own.
 *
 * An export is written whole into a folder within it first, and then moved into place. A record
 * lists its files with their digests, and the next export replaces or removes only what still fits
 * that record. */
#pragma once

#include "base/base.h"

/* Fails unless `folder` is new, empty, or an earlier export. */
bool export_check_folder(const char *folder, GError **error);
/* Returns the empty folder to write the export into. */
char *export_begin(const char *folder, GError **error);
/* `originals` is the folder that the export's files/ stands for. */
bool export_finish(const char *folder, const char *originals, GError **error);
/* Removes what export_begin made. */
void export_tidy(const char *folder);
