/* Files and folders, with errors that name the path. */
#pragma once

#include "base/base.h"

#include <sys/types.h>
#include <time.h>

/* A descriptor for g_auto, which must start as -1 or as the result of open. */
typedef int Descriptor;
void descriptor_close(Descriptor *fd);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Descriptor, descriptor_close)

#define path_join(...) g_build_filename(__VA_ARGS__, NULL)

/* With links resolved as far as the path exists. `base` may be NULL for the current folder. */
char *path_resolve(const char *path, const char *base);
/* The part of `path` below `folder`, "" for the folder itself, or NULL. */
const char *path_inside(const char *path, const char *folder);
const char *path_name(const char *path);
/* Relative to the current folder where it lies inside, for messages. */
char *path_for_people(const char *path);
bool path_exists(const char *path);
bool is_folder(const char *path);
bool is_file(const char *path);
bool is_link(const char *path);

/* Where the link `path` would lead if it lay at `place`, with no further link followed. NULL if it
 * is no link. */
char *link_destination(const char *path, const char *place);
/* The text for a link at `from` that leads to `to`. Both count from the same folder. */
char *link_text_between(const char *from, const char *to);
bool link_make(const char *text, const char *path, GError **error);

/* Reads a file, a pipe, or "-" for standard input. Refuses more than `limit` bytes. */
GString *file_read(const char *path, size_t limit, GError **error);
/* A small file's content, or NULL. */
char *file_text(const char *path);
/* Up to `size` bytes from `offset`, which counts from the end when negative. Returns how many. */
size_t file_peek(const char *path, off_t offset, char *buffer, size_t size);
bool fd_write(int fd, const void *data, size_t size);
/* Adds all of `data` to the end of a file, or else none of it. */
bool fd_append(int fd, const void *data, size_t size);
/* Replaces the file in one step. `size` may be -1 for a string. */
bool file_write(const char *path, const char *data, gssize size, GError **error);
/* Keeps the mode and the time of modification, and makes the copy writable by its owner. */
bool file_copy(const char *from, const char *to, GError **error);

/* The same, after making the folders above `to`. */
bool file_copy_into_folders(const char *from, const char *to, GError **error);
bool folder_make(const char *path, GError **error);
/* Leaves an empty folder, whatever was there. */
bool folder_reset(const char *path, GError **error);
/* Sorted names; none if the folder cannot be read. */
Strings *folder_list(const char *path);
/* The paths of everything but folders below `path`, relative to it and sorted. */
Strings *tree_list(const char *path);
/* The absolute paths of the files below `path` that may be programs or shared libraries. */
Strings *tree_programs(const char *path);
/* Never follows links. A missing path is no error. */
bool tree_remove(const char *path, GError **error);
/* The paths in `folder` whose names match the shell's `pattern`, the one that changed last first.
 */
Strings *folder_newest_first(const char *folder, const char *pattern);
/* Makes it the first for that. */
void folder_touch(const char *path);
/* Bytes on disk, counting hard links once. */
int64_t tree_size(const char *path);

int64_t nanoseconds(struct timespec time);
/* The present, in nanoseconds, by the coarse clock that files get their times from. */
int64_t file_time_now(void);
/* Whether it was written between `time`, in nanoseconds, and now. */
bool file_changed_since(const char *path, int64_t time);
