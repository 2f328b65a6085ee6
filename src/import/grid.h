/* Text cut into lines and fields, whichever separator it uses. */
#pragma once

#include "import/quantity.h"
#include "import/sets.h"

/* Pieces of the input's text, which is cut up in place. */
DEFINE_LIST(Pieces, char)

typedef struct {
    const char *start; /* fields point into the line, which tells how they are aligned */
    guint first, count;
    int number;
    bool commented;
} Line;
DEFINE_LIST(LineList, const Line)

/* Blank lines and ruled lines are left out, and so are empty fields at the end of a line. */
typedef struct {
    Input *input;
    char separator, decimal;
    GArray *lines;
    Pieces *fields;
} Grid;

/* Cuts up the input's text. */
bool grid_make(Grid *grid, Input *input, GError **error);
void grid_clear(Grid *grid);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Grid, grid_clear)

#define LINE(grid, index) (&g_array_index((grid)->lines, Line, index))
/* "" beyond the end of the line. */
const char *grid_field(const Grid *grid, const Line *line, guint index);
/* The fields from `first` up to `end`, with spaces between them and no colon at the end. */
char *grid_join(const Grid *grid, const Line *line, guint first, guint end);
/* Such as "", "-" and "N/A". */
bool is_missing(const char *field);
/* NaN for a missing value. */
bool grid_quantity(const Grid *grid, const Line *line, const char *field, Quantity *quantity,
                   GError **error);
