/* What the readers of all formats produce. For this folder only. */
#pragma once

#include "import/options.h"
#include "import/quantity.h"
#include "model/dataset.h"
#include "reader/reader.h"

typedef struct Set Set;
DEFINE_LIST(SetList, Set)

typedef struct {
    const char *path;
    const char *name; /* its variant, if it is one */
    char *text;       /* a reader may cut it up; gone once it has been read */
    const ImportOptions *options;
    guint file_count;
    Dataset *dataset;
    SetList *sets;
    GHashTable *index;
    GArray *fixed_rates; /* that runs in any of the files were held at */
} Input;
DEFINE_LIST(InputList, Input)

/* What tells sets apart. Anything may be NULL. */
typedef struct {
    const char *variant, *workload;
    /* A name that is a workload if other files have it too, and else a variant. */
    const char *subject;
    Params *params;
    const char *metric;
    const ToolReader *tool; /* that printed it */
} SetKey;

/* The values of one thing in one file. */
struct Set {
    SetKey key;
    const Input *input;
    int line;
    const char *unit; /* NULL until it has a value; then "" for none */
    Choice higher_is_better;
    const void *section; /* of typed text, that its first value came from */
    int paragraph;       /* that its last one did */
    bool secondary;
    bool defers_to_file;   /* if it is alone in one of several files, the file names it */
    bool is_cost;          /* lower is better, whatever --better says of the main values */
    const char *case_name; /* if it is a benchmark of a suite */
    Column column;
};

/* Makes the set if it is new, and copies the key's texts. */
Set *input_set(Input *input, SetKey key, int line);
/* Converts `value` to the set's unit. NaN holds a place in paired data, and is otherwise left out.
 */
bool set_add(Set *set, double value, const char *unit, int line, GError **error);
/* A percentage counts as none, since it does not tell which way is better. */
bool set_has_unit(const Set *set);
/* An SD with no unit is in that of the mean. */
bool set_summarise(Set *set, Quantity mean, Quantity sd, double count, int line, GError **error);
bool input_fail(const Input *input, int line, GError **error, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
/* Fails, as in "more than the limit of 1000 variants". */
bool input_past_limit(const Input *input, int line, int limit, const char *things, GError **error);
/* Fails if that many sets are past the limit. */
bool input_may_hold(const Input *input, guint sets, int line, GError **error);
void input_note(const Input *input, const char *kind, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Turns the sets of all `inputs` into the dataset's variants and cells. */
bool sets_arrange(Dataset *dataset, const InputList *inputs, GError **error);
