/* What each column of a typed table holds. */
#pragma once

#include "import/headings.h"
#include "import/sections.h"

enum { NONE = -1 };

typedef struct {
    Heading heading;
    guint numbers, words;
    GHashTable *sets; /* by variant, where nothing else tells rows apart */
} TableColumn;
DEFINE_LIST(TableColumnList, TableColumn)

typedef struct {
    const Section *section;
    Arena *arena;
    TableColumnList *columns;
    int only[MEANING_COUNT]; /* the first column with each meaning */
    TableColumnList *values, *parameters;
    const char **fields; /* of the present row, a column each */
    guint corner;        /* 1 if the first column has no heading, and nothing shows its place */
    bool columns_are_tests;
    bool rows_are_variants; /* in such a table */
    const char *unit;       /* of its title, or of its corner */
    const Line *model;      /* a row that has them all */
} Table;

/* Fills in `table`, whose parts `arena` owns. */
bool columns_find(Table *table, Arena *arena, const Section *section, GError **error);
/* Puts the fields of `row` into the table's `fields`. */
bool spread_row(Table *table, const Line *row, GError **error);
/* Whether its rows hold means and their spreads, and not runs. */
bool is_summary(const Table *table);
TableColumn *column_at(const Table *table, int index);
int index_in(const Table *table, const TableColumn *column);
int heading_line(const Table *table);
