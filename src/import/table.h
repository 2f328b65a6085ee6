/* Rows under a line of headings: a column for each variant, a row for each value, or summaries. */
#pragma once

#include "import/grid.h"

typedef struct {
    const Grid *grid;
    const Line *heading; /* or NULL */
    GPtrArray *rows;     /* of Line */
    const char *title;   /* its workload, in a file of several tables; or NULL */
} Section;

bool table_read(const Section *section, GError **error);
