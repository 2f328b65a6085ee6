#include "store/lines.h"

#include <unistd.h>

enum { BLOCK = 1 << 16, MOST_OVERFLOWS = 16 };

StoreLines store_lines_open(int fd, Position from, int64_t end)
{
    return (StoreLines){fd, from, end, g_string_new(NULL), 0};
}

void store_lines_close(StoreLines *lines)
{
    g_string_free(lines->buffer, true);
}

/* Drops what has been taken, and adds a block. False at the end of the file. */
static bool read_more(StoreLines *lines)
{
    GString *buffer = g_string_erase(lines->buffer, 0, (gssize)lines->taken);
    size_t had = buffer->len;
    lines->taken = 0;
    ssize_t got = pread(lines->fd, g_string_set_size(buffer, had + BLOCK)->str + had, BLOCK,
                        lines->next.offset + (int64_t)had);
    g_string_truncate(buffer, had + (size_t)MAX(got, 0));
    return got > 0;
}

static void take(StoreLines *lines, size_t size)
{
    lines->taken += size;
    lines->next.offset += (int64_t)size;
}

/* A line ends with LF, CRLF or CR, and a crash may have left NULs in it. Of one that is too long,
 * each piece counts as a line. */
static bool read_line(StoreLines *lines, StoreLine *line)
{
    size_t size = 0;
    for (bool more = true;; more = read_more(lines)) {
        const char *start = lines->buffer->str + lines->taken;
        size_t left = lines->buffer->len - lines->taken;
        const char *feed = memchr(start + size, '\n', left - size),
                   *carriage =
                       memchr(start + size, '\r', (feed ? (size_t)(feed - start) : left) - size),
                   *end = carriage ? carriage : feed;
        size = end ? (size_t)(end - start) : left;
        bool too_long = size > LONGEST_STORE_LINE;
        if (more && !too_long && !feed && size + 1 >= left)
            continue;
        *line = (StoreLine){start, too_long ? 0 : size, too_long, lines->next};
        take(lines, size + (end != NULL) + (carriage && carriage + 1 == feed));
        lines->next.line++;
        return left;
    }
}

bool store_lines_next(StoreLines *lines, StoreLine *line)
{
    while (lines->next.offset < lines->end && read_line(lines, line)) {
        size_t mark =
            !line->at.offset && g_str_has_prefix(line->text, "\xef\xbb\xbf") && line->size ? 3 : 0;
        line->text += mark;
        line->size -= mark;
        if (line->too_long || strspn(line->text, " \t") < line->size)
            return true;
    }
    return false;
}

/* A member that this version does not know may hold any JSON, and jansson has limits on numbers. */
json_t *store_line_parse(const StoreLine *line)
{
    const char *start = line->text;
    size_t size = line->size;
    g_autofree char *mended = NULL;
    for (int try = 0; try < MOST_OVERFLOWS; try++) {
        json_error_t problem;
        json_t *record = json_loadb(mended ? mended : start, size,
                                    JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &problem);
        if (record || json_error_code(&problem) != json_error_numeric_overflow)
            return record;
        mended = mended ? mended : g_memdup2(start, size);
        int at = problem.position;
        while (at > 0 && strchr("0123456789.eE+-", mended[at - 1]))
            mended[--at] = ' ';
        mended[at] = mended[at + 1] = '"';
    }
    return NULL;
}

char *store_line_series(const StoreLine *line)
{
    static const char *const starts[] = {"{\"record\":\"sample\",\"series\":\"",
                                         "{\"record\":\"round\",\"series\":\""};
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++) {
        size_t length = strlen(starts[i]);
        if (line->size <= length || memcmp(line->text, starts[i], length) != 0 ||
            line->text[line->size - 1] != '}')
            continue;
        const char *id = line->text + length;
        size_t id_length = strspn(id, "0123456789abcdef");
        return id[id_length] == '"' ? g_strndup(id, id_length) : NULL;
    }
    return NULL;
}
