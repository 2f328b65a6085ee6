/* A study with all that it needs, as one tar file. The study's text stays as it is but for
 * its passwords, and a manifest beside it says where its paths now lead. */
#pragma once

#include "model/study.h"
#include "remote/pack_files.h"

/* `commits` is NULL, or holds the hashes to pack in place of the variants' revisions. */
bool pack_write(const Study *study, Recipient recipient, const Strings *commits, const char *work,
                const char *output, GError **error);
bool is_pack(const char *path);
/* Makes the new `folder`, and returns the path of the study in it. */
char *pack_open(const char *pack, const char *folder, GError **error);
/* The same in a folder named after the pack, here. One that holds this pack already is kept. */
char *pack_open_here(const char *pack, GError **error);
