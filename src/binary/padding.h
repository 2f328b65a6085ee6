/* Objects that hold nothing but a gap. */
#pragma once

#include "base/base.h"

typedef struct {
    const char *section; /* of code */
    const char *symbol;  /* hidden; asking for it keeps the gap from being collected */
    size_t size;
} Padding;

/* Writes one that is fit to be linked into `model`. */
bool padding_write(Padding padding, const char *model, const char *path, GError **error);
