/* The runs of data among the titles, sentences and comments of typed text. */
#pragma once

#include "import/grid.h"

typedef enum {
    SECTION_TABLE,
    SECTION_ROWS,  /* each names its numbers, as in "master: 1.2 1.3" */
    SECTION_BLOCK, /* numbers under one label; a row may still name its run or its measure */
} SectionKind;

typedef struct {
    const Grid *grid;
    SectionKind kind;
    LineList *text;      /* between it and the section before */
    const Line *heading; /* the last of those; or NULL */
    const Line *units;   /* a second line of headings, or NULL */
    LineList *rows;
    /* The rest is set by titles_assign. */
    Strings *path;       /* the labels over it, outermost first */
    guint inherited;     /* how many of those stand before earlier sections */
    const char *variant; /* the one of them that names its variant; or NULL */
    const char *title;   /* those that tell its test from the others; or NULL */
} Section;
DEFINE_LIST(SectionList, Section)

/* `arena` owns the result. `*after` gets the text that follows the last of them. */
SectionList *sections_find(Arena *arena, const Grid *grid, const LineList **after, GError **error);
/* The index of a row's first value. One that cannot be read is still no label. */
guint row_first_value(const Grid *grid, const Line *row);
/* Whether a line of text reads as a label or a title, and not as prose. */
bool is_label(const Grid *grid, const Line *line);
SectionKind section_kind(const Section *section);
/* The one in its nearest title, as in "Latency (ms)"; or "". */
const char *section_unit(Arena *arena, const Section *section);
/* Adds a value from `row` to `set`. Fails if it cannot be one of the same test. */
bool section_add(const Section *section, const Line *row, Set *set, double value, const char *unit,
                 GError **error);
