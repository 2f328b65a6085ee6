/* Text as people save it, and as people read it. */
#pragma once

#include "base/base.h"

/* Reads a file as UTF-8 with LF line ends, whether it has a BOM, UTF-16, Windows-1252 or CRLF. */
char *text_read(const char *path, size_t limit, GError **error);
/* Takes out a terminal's colour codes. */
void text_strip_colours(char *text);

/* The choice that `word` is most likely a slip for, or NULL. */
const char *text_closest(const char *word, const Strings *choices);
/* "; did you mean 'x'?", or else "; choose from a, b, c". */
char *text_suggest(const char *word, const Strings *choices);

/* Valid UTF-8 with no password, and no control characters but line feeds. `size` may be -1. */
char *text_printable(const char *text, gssize size);
/* The last `count` lines that are not blank, printable and cut to a sane width. */
char *text_last_lines(const char *text, size_t size, int count);
/* With "..." in place of its middle, if valid UTF-8 has more than `most` characters. */
char *text_shorten(const char *text, size_t most);
/* In terminal columns. */
int text_width(const char *text);
/* Appends `text`, folded to `width`. The first line starts with `first`; the others are indented
 * as far. */
void text_append_folded(GString *out, const char *first, const char *text, int width);

/* "s" unless `count` is 1. */
const char *plural(int64_t count);

/* A pattern that matches bytes, so that it works on any output. ^ and $ match at every line. */
GRegex *regex_compile(const char *pattern, GError **error);
/* The first group of the first match of a pattern known to be valid, or NULL. */
char *regex_first(const char *pattern, const char *text);
/* For a pattern known to be valid. False if `text` is NULL. */
bool regex_matches(const char *pattern, const char *text);
