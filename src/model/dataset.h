/* Numbers ready to be compared, whether buildoff measured them or someone else did. */
#pragma once

#include "model/results.h"

typedef struct {
    RoundKind kind;
    int layout;
    int start;   /* of the kept servers; 0 without any */
    guint round; /* its index in the series, if there is one */
} Row;

typedef struct {
    const char *variant;
    GArray *values;  /* doubles in run order; in a paired cell one a row, NaN for a bad run */
    double mean, sd; /* with `count`, for data that came as a summary and has no values */
    size_t count;
    GArray *weights; /* of each value in a mean, as a run's time is of its rate; NULL if equal */
} Column;
DEFINE_LIST(ColumnList, Column)

/* One metric of one case of a cell, which is a workload with one combination of parameters. */
typedef struct {
    const char *workload;
    Params *params;
    const char *case_name; /* the benchmark within a suite; or NULL */
    const char *service;   /* that is reported apart; or NULL */
    const char *label;     /* the four above, for people; and the metric, if it is `further` */
    const char *metric, *unit;
    bool higher_is_better;
    bool secondary; /* it is not judged */
    bool further;   /* it is judged, after another metric of the same runs */
    MetricId id;    /* METRIC_OWN for all imported numbers */
    Design design;
    GArray *rows; /* NULL if unpaired */
    ColumnList *columns;
    const Series *series; /* NULL for imported numbers */
    bool differs_alone;   /* when its suite is filtered, so those rounds are left out */
    int cases;            /* how many its series has */
    int verdicts;         /* how often this question has been answered, this time included */
    bool sequential;
} CellData;
DEFINE_LIST(CellDataList, CellData)

typedef struct {
    Arena *arena;
    const Session *session; /* NULL for imported numbers */
    const char *host;
    const Strings *command; /* that gave the numbers; NULL or empty if unknown */
    Settings settings;
    VariantResultList *variants;
    CellDataList *cells;
    NoteList *notes;
} Dataset;
DEFINE_LIST(DatasetList, Dataset)

Dataset *dataset_new(void);
void dataset_free(Dataset *dataset);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dataset, dataset_free)

/* An unpaired cell. `params` is borrowed. */
CellData *dataset_add_cell(Dataset *dataset, const char *workload, Params *params,
                           const char *metric, const char *unit);
/* "workload/case", or the workload alone. An imported benchmark is a workload of its own. */
char *cell_subject(const CellData *cell);
void cell_make_further(Dataset *dataset, CellData *cell);
/* Makes the column if it is new. */
Column *cell_column(Dataset *dataset, CellData *cell, const char *variant);

/* The run of that variant in that row of a cell that has a series; or NULL. */
const Sample *row_sample(const CellData *cell, const Column *column, guint row);
/* Another metric of that run as a whole; NaN if there is none. */
double row_value(const CellData *cell, const Column *column, guint row, MetricId metric);

#define VALUE(column, index) g_array_index((column)->values, double, index)
#define ROW(cell, index) g_array_index((cell)->rows, Row, index)
#define DOUBLES(array) ((double *)(void *)(array)->data)
