/* The only file that knows DWARF's debug information. */
#pragma once

#include "binary/image.h"

/* Adds the scopes of every function and inlined call. An image with no DWARF gets none. */
void debug_info_read(Image *image);
/* The source file of the code at `address`, or NULL. Sets `line`, to 0 if it is unknown. */
const char *debug_info_place(const Image *image, uint64_t address, int *line);
