/* A stream of output of any length, examined in bounded memory. */
#pragma once

#include "base/base.h"

/* Sees all of the output, in order, in pieces that end at line ends where there are any. The first
 * `repeated` bytes ended the piece before, so that patterns can match across the cut. */
typedef void (*OutputReader)(const char *text, size_t size, size_t repeated, void *data);

/* Is told whenever output has arrived, which is then in the window. */
typedef struct {
    void (*call)(void *data);
    void *data;
} Listener;

typedef struct {
    GString *window; /* after capture_finish, the end of the output; all of it if it was short */
    size_t limit;
    size_t repeated;
    uint64_t hash, pending; /* of the whole stream, to compare it with another */
    uint64_t total;
    OutputReader reader; /* may be NULL */
    void *data;
    Listener listener; /* may be all zero */
} Capture;
DEFINE_LIST(CaptureList, Capture)

/* Until `limit` bytes have come nothing is examined, and so nothing competes with the workload. */
void capture_init(Capture *capture, size_t limit, OutputReader reader, void *data);
void capture_clear(Capture *capture);
/* One read from a non-blocking `fd`. Returns its size, 0 at the end, or -1 if nothing is ready. */
ssize_t capture_read(Capture *capture, int fd);
void capture_finish(Capture *capture);
