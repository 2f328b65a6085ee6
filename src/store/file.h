/* A locked file of lines that is only appended to, and that survives being replaced under us. */
#pragma once

#include "base/base.h"

typedef struct StoreFile StoreFile;

/* Makes the file if it is missing. Fails if another buildoff has it open. */
StoreFile *store_file_open(const char *path, GError **error);
void store_file_free(StoreFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StoreFile, store_file_free)
/* For reading all that it held when it was opened. */
int store_file_descriptor(const StoreFile *file);
/* Adds all of `line`, or none of it. */
bool store_file_append(StoreFile *file, const GString *line, GError **error);
/* If the path no longer leads to that content, makes it so again and says so. What stood there
 * is kept under another name, unless it holds nothing new. */
bool store_file_verify(StoreFile *file, GError **error);
void store_file_sync(const StoreFile *file);
