/* Object files and archives of them. */
#pragma once

#include "base/base.h"

#define THIN_MAGIC "!<thin>\n"

/* Whether a file that starts with these bytes was made by a compiler, linker, ar or libtool. */
bool object_is_build_product(const char *start, size_t size);

typedef struct {
    const char *member; /* its name in an archive, or NULL */
    const char *bytes;
    size_t size;
    bool for_lto; /* it holds intermediate code */
    struct Elf *elf;
} Object;

typedef void ObjectVisitor(const Object *object, void *data);

/* Visits the object at `path`, or each member of that archive, thin or not. A thin archive's
 * members are named by their resolved paths. */
void objects_visit(const char *path, ObjectVisitor *visit, void *data);
typedef struct {
    char *content; /* of its code and data, which stripping and objcopy leave alone */
    char *whole;   /* of those and of the names that it defines and needs */
} ObjectDigests;

/* Both are NULL if it has neither code nor data. */
ObjectDigests object_digests(const Object *object);
void object_digests_clear(ObjectDigests *digests);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ObjectDigests, object_digests_clear)

/* Whether it says that a compiler of C or C++ made it. */
bool object_is_compiled_c(const Object *object);

/* Whether a linked file takes any of the NULL-ended `names` from a library. */
bool object_imports_any(const char *path, const char *const *names);
/* Whether it is a program that asks the kernel for the time without a shared C library: a static
 * one, or one written in Go. */
bool object_bypasses_libc(const char *path);
/* How far into a linked file its loaded segments reach; 0 for any other file. */
size_t object_loaded_bytes(const char *path);
/* The name by which a library asks to be loaded; or NULL. */
char *object_soname(const char *path);
