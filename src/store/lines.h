/* The lines of a results file, one at a time from any of them, in little memory. */
#pragma once

#include "base/json.h"

enum { LONGEST_STORE_LINE = 128 << 20 };

typedef struct {
    int64_t offset;
    int64_t line; /* counted from 1 */
} Position;

typedef struct {
    const char *text; /* without its end; it lasts until the next line is read */
    size_t size;      /* 0 if it is `too_long` */
    bool too_long;
    Position at;
} StoreLine;

typedef struct {
    int fd;
    Position next;
    int64_t end;
    GString *buffer;
    size_t taken; /* of the buffer */
} StoreLines;

/* Those that start from `from` on, and before the offset `end`. */
StoreLines store_lines_open(int fd, Position from, int64_t end);
/* False after the last. Blank lines are passed over. */
bool store_lines_next(StoreLines *lines, StoreLine *line);
void store_lines_close(StoreLines *lines);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StoreLines, store_lines_close)

/* NULL if it is no JSON. */
json_t *store_line_parse(const StoreLine *line);
/* For a sample or a round as buildoff writes them, the id of its series, found without parsing it;
 * else NULL. Nearly all of a large file is such lines. */
char *store_line_series(const StoreLine *line);
