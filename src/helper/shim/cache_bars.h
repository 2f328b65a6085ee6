/* Keeps sources out of the compile cache.
 *
 * ccache has stored an object by the time that it is known what its compile read. So each compile
 * first bars its source, and lifts that bar only if all went well. A source that embeds a file
 * stays barred, and nobody ever gets that object. Every key holds the source's name as it is given.
 */
#pragma once

#include "helper/support.h"

typedef struct {
    const char *all, *folder,
        *path; /* the folder of all bars, that of the source's, and this one */
    int fd;
} CacheBar;

/* False if the source is barred for good. A build may compile one source in several ways at once,
 * and each of those compiles gets a bar of its own. */
bool cache_bar_put(CacheBar *bar, const char *all, const char *source);
/* The cache may have served an object that such a twin had just stored, so this waits for them.
 * False if one of them left its bar: the object must then be compiled again. */
bool cache_bar_lift(const CacheBar *bar);
