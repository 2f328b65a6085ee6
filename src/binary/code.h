/* The code of a linked program or library. */
#pragma once

#include "base/base.h"

typedef struct {
    /* Of all that is loaded, data and imports too. Stripping, a new RPATH and debug information
     * leave it alone.
     */
    char *hash;
    int64_t text_bytes; /* of every executable section */
    Strings *needed;    /* the libraries that it asks for */
} Code;

/* NULL if `path` is no ELF file. The hash ignores `own_name`, the one part of embedded paths that
 * differs between variants. */
Code *code_read(const char *path, const char *own_name);
void code_free(Code *code);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Code, code_free)

/* Installing may have rewritten the library search path of `linked` to make `installed`. Does the
 * same to `relinked`, in place. */
bool code_copy_search_path(const char *linked, const char *installed, const char *relinked,
                           GError **error);
