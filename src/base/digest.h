/* SHA-256 digests, as the keys of builds and of measurements. */
#pragma once

#include "base/base.h"

#include <sys/stat.h>

GChecksum *digest_new(void);
/* Texts are kept apart from each other, and NULL differs from "". */
void digest_text(GChecksum *digest, const char *text);
void digest_number(GChecksum *digest, double number);
void digest_strings(GChecksum *digest, const Strings *strings);
void digest_table(GChecksum *digest, GHashTable *table);
/* Leaves out each occurrence of `ignored`. */
void digest_without(GChecksum *digest, const void *bytes, size_t size, const char *ignored);
/* Adds the time when the file was last modified. */
void digest_file_time(GChecksum *digest, const struct stat *status);
bool digest_file(GChecksum *digest, const char *path, GError **error);

enum { KEY_LENGTH = 12 };
char *digest_key(GChecksum *digest);

/* Changes when a file's content does, or a folder's list of names. Very large files are judged
 * by their size and time. Never fails: what is missing has a fingerprint too. */
char *fingerprint_of(const char *path);
/* For comparing the files of two builds, which may each hold their own folder's name. */
char *fingerprint_without(const char *path, const char *ignored);
