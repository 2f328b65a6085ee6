/* What the user said about the files to import. */
#pragma once

#include "model/study.h"

typedef struct {
    Choice higher_is_better;
    bool paired;
    Strings *by;    /* columns that are parameters */
    Strings *names; /* one for each file, or none */
    const Strings *judged;
    const char *value; /* the column to compare, where several could be; or NULL */
    char separator;    /* ' ' for any space, '\n' for none, or 0 to find out */
    char decimal;      /* '.', ',' or 0 to find out */
} ImportOptions;
