/* An analysis laid out for people, in no format yet. Its texts are printable, and never markup. */
#pragma once

#include "analysis/analysis.h"
#include "analysis/gate.h"
#include "base/units.h"
#include "report/plot.h"

typedef enum { TONE_PLAIN, TONE_GOOD, TONE_BAD, TONE_FAINT } Tone;
typedef enum { ALIGN_LEFT, ALIGN_RIGHT, ALIGN_BAR } Align;

typedef struct {
    const char *text; /* for an interval bar, its picture in ASCII */
    Tone tone;
    Align align; /* only a heading's counts */
    bool spare;  /* likewise: its column is left out of text, and of a narrow page */
} Item;
DEFINE_LIST(ItemList, Item)
DEFINE_LIST(RowList, ItemList)

typedef enum {
    BLOCK_ANSWER,
    BLOCK_HEADING,
    BLOCK_TEXT,
    BLOCK_NOTE,    /* its later lines may quote a program, after "| " */
    BLOCK_CODE,    /* lines to be shown as they are */
    BLOCK_LISTING, /* the same, but a long one may be folded */
    BLOCK_COMMAND, /* one, which must still work when it is pasted into a shell */
    BLOCK_TABLE,
    BLOCK_PLOT, /* or a heading over plots; formats that cannot draw leave both out */
} BlockKind;

typedef struct {
    BlockKind kind;
    const char *text;
    RowList *rows; /* lists of Item, all as long as the first, which holds the headings */
    const Plot *plot;
    /* Folds a table or code away under this title. Text leaves it out, and Markdown a table. */
    const char *fold;
} Block;
DEFINE_LIST(BlockList, Block)

typedef struct {
    Arena *arena;
    AnalysisList *analyses;       /* one for each host; NULL for a report of something else */
    const Analysis *analysis;     /* the first of them */
    const Gate *gate;             /* or NULL */
    json_t *data;                 /* further members for the JSON format; or NULL */
    const struct CallTree *calls; /* of an explanation; else NULL */
    BlockList *blocks;
    const Block *closing; /* from it on, blocks say where the results come from; or NULL */
    bool short_names;     /* variants go by number, since their names would not fit in a table */
    bool colour;
    int plots;
} Report;

#define REPORT_SIGNATURE "Reported by buildoff " VERSION " "

/* `arena` owns the result. */
Report *report_new(Arena *arena);
/* Takes `data`. */
void report_set_data(Report *report, json_t *data);
void report_add_notes(Report *report, const NoteList *notes);
Block *report_add(Report *report, BlockKind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);
bool block_is_code(const Block *block);
Block *report_add_table(Report *report);
/* A table with these headings, up to a NULL. One that starts with > is for numbers. */
Block *report_start_table(Report *report, const char *heading, ...) G_GNUC_NULL_TERMINATED;
void table_add_heading(Report *report, Block *table, const char *text, Align align);
void table_start_row(Report *report, Block *table);
void table_add(Report *report, Block *table, Tone tone, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
/* The headline, which follows the outcome of any gate. */
const char *report_answer(const Report *report);
/* The variant's name for tables. */
const char *report_name(const Report *report, const char *variant);

/* "faster" and "slower" where the metric is a time or a rate. */
const char *metric_verdict_word(const char *unit, bool higher_is_better, Verdict verdict);
const char *verdict_word(const Comparison *comparison);
Tone verdict_tone(Verdict verdict);
/* "-24.9% to -23.1%", or "" if there is none. */
Label format_interval(Ratio ratio);
/* An object of "ratio", "low" and "high". */
json_t *ratio_to_json(Ratio ratio);
/* "time, lower is better" */
char *describe_metric(const CellData *cell);
