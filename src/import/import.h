/* Numbers that were measured elsewhere, recognised by their content. */
#pragma once

#include "import/options.h"
#include "model/dataset.h"

/* "-" is standard input. Errors start with "file:line: ". */
Dataset *import_files(const Strings *paths, const ImportOptions *options, GError **error);
