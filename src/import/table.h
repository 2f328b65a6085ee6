/* Rows under a line of headings: a column for each variant, a row for each value, or summaries. */
#pragma once

#include "import/grid.h"

typedef struct {
    const Grid *grid;
    const Line *heading; /* or NULL */
    LineList *rows;      /* of Line */
    const char *title;   /* its workload, in a file of several tables; or NULL */
    const Line *units;   /* a second line of headings, or NULL */
} Section;
DEFINE_LIST(SectionList, Section)

bool table_read(const Section *section, GError **error);

/* A column for each variant, with rows for its mean, SD and n. */
bool summary_rows_fit(const Section *section);
bool summary_rows_read(const Section *section, GError **error);
