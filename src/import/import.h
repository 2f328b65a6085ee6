/* Numbers that were measured elsewhere, recognised by their content. */
#pragma once

#include "model/dataset.h"
#include "model/study.h"

typedef struct {
    Choice higher_is_better;
    bool paired;
    Strings *by;       /* columns that are parameters */
    Strings *names;    /* one for each file, or none */
    const char *value; /* the column to compare, where several could be; or NULL */
    char separator;    /* ' ' for any space, '\n' for none, or 0 to find out */
    char decimal;      /* '.', ',' or 0 to find out */
} ImportOptions;

/* "-" is standard input. Errors start with "file:line: ". */
Dataset *import_files(const Strings *paths, const ImportOptions *options, GError **error);
