#include "process/capture.h"

#include <unistd.h>

enum { OVERLAP = 16384, READ_SIZE = 65536 };

void capture_init(Capture *capture, size_t limit, OutputReader reader, void *data)
{
    *capture = (Capture){.window = g_string_new(NULL),
                         .limit = MAX(limit, (size_t)4 * OVERLAP),
                         .reader = reader,
                         .data = data};
}

void capture_clear(Capture *capture)
{
    if (capture->window)
        g_string_free(g_steal_pointer(&capture->window), true);
}

static void mix(Capture *capture, uint64_t word)
{
    uint64_t hash = (capture->hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    capture->hash = hash ^ (hash >> 29);
    capture->pending = 0;
}

/* GLib's checksums are slower than a pipe, and would hold up a workload that prints a lot. */
static void hash_bytes(Capture *capture, const char *bytes, size_t size)
{
    for (size_t at = 0; at < size;) {
        if (capture->total % 8 == 0 && size - at >= 8) {
            uint64_t word = 0;
            memcpy(&word, bytes + at, sizeof word);
            mix(capture, GUINT64_FROM_LE(word));
            at += 8;
            capture->total += 8;
            continue;
        }
        capture->pending |= (uint64_t)(guchar)bytes[at++] << (8 * (capture->total % 8));
        if (++capture->total % 8 == 0)
            mix(capture, capture->pending);
    }
}

static void examine(Capture *capture, size_t size)
{
    const char *text = capture->window->str;
    hash_bytes(capture, text + capture->repeated, size - capture->repeated);
    if (capture->reader)
        capture->reader(text, size, capture->repeated, capture->data);
}

static void slide(Capture *capture)
{
    GString *window = capture->window;
    const char *line_end =
        memrchr(window->str + window->len / 2, '\n', window->len - window->len / 2);
    size_t size = line_end ? (size_t)(line_end + 1 - window->str) : window->len;
    examine(capture, size);
    line_end = memchr(window->str + size - OVERLAP, '\n', OVERLAP - 1);
    size_t dropped = line_end ? (size_t)(line_end + 1 - window->str) : size - OVERLAP;
    g_string_erase(window, 0, (gssize)dropped);
    capture->repeated = size - dropped;
}

ssize_t capture_read(Capture *capture, int fd)
{
    char buffer[READ_SIZE];
    ssize_t got = read(fd, buffer, sizeof buffer);
    if (got > 0)
        g_string_append_len(capture->window, buffer, got);
    if (got > 0 && capture->listener.call)
        capture->listener.call(capture->listener.data);
    if (capture->window->len >= capture->limit)
        slide(capture);
    return got;
}

void capture_finish(Capture *capture)
{
    examine(capture, capture->window->len);
    mix(capture, capture->pending);
    mix(capture, capture->total);
}
