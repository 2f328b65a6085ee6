/* The lines or NUL-ended records of a file of any size, one at a time. */
#pragma once

#include "base/base.h"

#include <stdio.h>

enum { LONGEST_RECORD = 1 << 20 };

typedef struct {
    FILE *stream;
    GString *text;
    char end;
} Records;

/* A missing file has no records. */
Records records_open(const char *path, char end);
/* Without its `end`, and cut to LONGEST_RECORD; NULL after the last. It lasts until the next call,
 * and the caller may write in it. */
char *records_next(Records *records);
void records_close(Records *records);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Records, records_close)

/* All the NUL-ended records of a file whose writer bounds its size. */
Strings *file_records(const char *path);
