/* Makes an Image of an ELF file. */
#pragma once

#include "binary/image.h"

/* The arena of `functions` owns the result, which is NULL for what is no ELF file. */
Image *image_read(Functions *functions, const char *path, bool with_debug_info);
