/* Text cut into lines and fields, whichever separator it uses. */
#pragma once

#include "import/line_usage.h"
#include "import/quantity.h"
#include "import/sets.h"

/* Pieces of the input's text, which is cut up in place. */
DEFINE_LIST(Pieces, char)

/* What stands before the numbers of a row. Rows with the same text share one. */
typedef struct {
    const char *text;
    bool is_measure, is_usual_variant, is_derived;
    const char *first_value; /* the last field of the first such row of a list */
    bool recurs, varies;     /* in the rows of lists */
} RowLabel;

typedef struct {
    const char *start; /* fields point into the line, which tells how they are aligned */
    RowLabel *label;   /* of a row in a list; NULL if there is none, or it only numbers a run */
    guint first, count;
    guint labels; /* the fields before the numbers at its end */
    int number, paragraph;
    char separator;
    bool commented;
    bool marked;  /* as a heading in Markdown */
    bool trimmed; /* of a remark or a spread that had numbers */
} Line;
DEFINE_LIST(LineList, const Line)

/* Blank lines and ruled lines are left out, and so are empty fields at the end of a line. */
typedef struct {
    Input *input;
    char separator; /* of the file; a paragraph that fits another better has its own */
    char decimal;
    GArray *lines;
    Pieces *fields;
    LineUsage *usage;
} Grid;

/* Cuts up the input's text. */
bool grid_make(Grid *grid, Input *input, LineUsage *usage, GError **error);
void grid_clear(Grid *grid);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Grid, grid_clear)

#define LINE(grid, index) (&g_array_index((grid)->lines, Line, index))
/* "" beyond the end of the line. */
const char *grid_field(const Grid *grid, const Line *line, guint index);
bool grid_has_number(const Grid *grid, const Line *line, guint index);
/* The fields from `first` up to `end`, with spaces between them and no colon at the end. */
char *grid_join(const Grid *grid, const Line *line, guint first, guint end);
/* Such as "", "-", "N/A" and "#DIV/0!". */
bool is_missing(const char *field);
/* NaN for a missing value. */
bool grid_quantity(const Grid *grid, const Line *line, const char *field, Quantity *quantity,
                   GError **error);
