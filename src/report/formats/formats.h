/* The formats that a report can take.  */
#pragma once

#include "report/formats/renderers.h"

typedef enum { NEEDS_NOTHING, NEEDS_SAMPLES, NEEDS_STACKS } FormatNeeds;

typedef struct {
    const char *name;
    const char *extension; /* with -o and no --format, picks this format */
    void (*render)(const Report *report, GString *out);
    FormatNeeds needs;
} Format;

const Format *format_find(const char *name, GError **error);
/* Text, unless the name of the file says otherwise. `path` may be NULL. */
const Format *format_for_file(const char *path);
