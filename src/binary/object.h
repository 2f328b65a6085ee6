/* Object files and archives of them. */
#pragma once

#include "base/base.h"

/* Whether a file that starts with these bytes was made by a compiler, linker, ar or libtool. */
bool object_is_build_product(const char *start, size_t size);

/* The source files that an object says it was compiled from. `member` picks from an archive. */
Strings *object_source_names(const char *path, const char *member);

/* Whether it holds intermediate code for LTO, and no object without. */
bool object_is_all_lto(const char *path);
/* Whether a linked file takes any of the NULL-ended `names` from a library. */
bool object_imports_any(const char *path, const char *const *names);
/* Whether it is a program that asks the kernel for the time without a shared C library: a static
 * one, or one written in Go. */
bool object_bypasses_libc(const char *path);
