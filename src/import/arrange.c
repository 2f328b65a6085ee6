#include "import/sets.h"

#include "base/units.h"
#include "import/quantity.h"

#include <math.h>

#define DEFAULT_WORKLOAD "data"

enum { MAX_VARIANTS = 1000, LISTED = 10 };

typedef struct {
    Dataset *dataset;
    const InputList *inputs;
    GHashTable *cells, *spellings;
    bool subjects_shared; /* by several files */
    guint files_with_variants;
} Arrangement;

static void survey(Arrangement *arrangement)
{
    g_autoptr(GHashTable) owners = g_hash_table_new(g_str_hash, g_str_equal);
    EACH (Input, input, arrangement->inputs) {
        bool has_variants = false;
        EACH (const Set, set, input->sets) {
            const char *subject = set->key.subject;
            has_variants |= set->key.variant != NULL;
            arrangement->subjects_shared |= subject && g_hash_table_contains(owners, subject) &&
                                            g_hash_table_lookup(owners, subject) != input;
            if (subject)
                table_put(owners, subject, input);
        }
        arrangement->files_with_variants += has_variants;
    }
}

static bool is_alone(const Set *set)
{
    EACH (const Set, other, set->input->sets)
        if (g_strcmp0(other->key.subject, set->key.subject) != 0)
            return false;
    return true;
}

static SetKey place(const Arrangement *arrangement, const Set *set)
{
    const Input *input = set->input;
    SetKey key = set->key;
    bool named_by_file =
        input->options->names->len || (set->defers_to_file && input->file_count > 1);
    if (key.subject && (key.variant || arrangement->subjects_shared))
        key.workload = key.subject;
    else if (key.subject && !(named_by_file && is_alone(set)))
        key.variant = key.subject;
    else if (key.subject && key.metric && !set->secondary)
        input_note(input, "named", "its values are those of '%s'.", key.subject);
    if (set->key.variant && !key.workload && input->file_count > 1 &&
        arrangement->files_with_variants > 1 && input->sets->len > 1)
        key.workload = input->name;
    if (!key.workload && key.tool && arrangement->inputs->len > input->file_count)
        key.workload = key.tool->name; /* its file has tables too */
    key.variant = key.variant ? key.variant : input->name;
    key.workload = key.workload ? key.workload : DEFAULT_WORKLOAD;
    return key;
}

/* The last word of a file's name, as in pgbench-tps.csv, if that is a rate. */
static bool is_named_as_rate(const Input *input)
{
    return g_regex_match_simple("(^|[-_. ])([tqr]ps|throughput)$", input->name,
                                G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* UNSET if nothing says which way is better. */
static Choice direction_of(const Set *set)
{
    const Input *input = set->input;
    if (set->is_cost)
        return NO;
    if (input->options->higher_is_better != UNSET && !set->secondary)
        return input->options->higher_is_better;
    if (set->higher_is_better != UNSET)
        return set->higher_is_better;
    if (set_has_unit(set) && unit_has_direction(set->unit))
        return unit_is_rate(set->unit) ? YES : NO;
    const char *name = set->key.metric;
    bool is_the_unit = g_strcmp0(name, set->unit) == 0;
    return name && !is_the_unit && (unit_is_rate(name) || text_mentions_rate(name)) ? YES : UNSET;
}

/* Where it has to guess, it leaves a note. */
static bool is_higher_better(const Set *set)
{
    const Input *input = set->input;
    Choice direction = direction_of(set);
    if (direction != UNSET)
        return direction == YES;
    if (set_has_unit(set)) {
        notes_add(input->dataset->arena, input->dataset->notes, "direction",
                  "Nothing says whether more '%s' is better, so lower is taken as better.",
                  set->unit);
        return false;
    }
    notes_add(input->dataset->arena, input->dataset->notes, "direction", "%s",
              is_named_as_rate(input) ? "The name of the file suggests a rate, so higher is taken "
                                        "as better; --better says otherwise."
                                      : "The values have no unit, so lower is taken as better. For "
                                        "rates, add --better higher.");
    return is_named_as_rate(input);
}

static CellData *cell_for(Arrangement *arrangement, const Set *set, SetKey key)
{
    g_autofree char *label = params_label(key.workload, key.params);
    g_autofree char *identity = g_strconcat(label, "\n", set->secondary ? key.metric : "", NULL);
    CellData *cell = g_hash_table_lookup(arrangement->cells, identity);
    if (cell)
        return cell;
    cell = dataset_add_cell(arrangement->dataset, key.workload, key.params,
                            key.metric                    ? key.metric
                            : unit_seconds(set->unit) > 0 ? "time"
                                                          : "value",
                            set->unit);
    cell->higher_is_better = is_higher_better(set);
    cell->secondary = set->secondary;
    cell->case_name = g_strcmp0(key.workload, set->case_name) == 0 ? set->case_name : NULL;
    g_hash_table_insert(arrangement->cells, g_steal_pointer(&identity), cell);
    return cell;
}

/* "master" and "MASTER." in one file are likely a slip. Flags, such as -Os and -OS, are not. */
static bool check_spelling(Arrangement *arrangement, const Set *set, const char *name,
                           GError **error)
{
    g_autofree char *whole = g_utf8_make_valid(name, -1),
                    *plain = g_utf8_normalize(whole, -1, G_NORMALIZE_NFKC),
                    *lower = g_utf8_casefold(plain, -1),
                    *folded = g_strconcat(set->input->path, "\n", lower,
                                          g_str_has_suffix(lower, ".") ? "" : ".", NULL);
    const char *other = g_hash_table_lookup(arrangement->spellings, folded);
    if (other && !g_str_equal(other, name) && !set->key.tool && *name != '-' && !strstr(name, " -"))
        return input_fail(set->input, set->line, error,
                          "'%s' differs from '%s' only in capitals, a full stop or the form of a "
                          "letter; spell them alike if they are "
                          "one variant, and else more differently",
                          name, other);
    table_set(arrangement->spellings, folded, name);
    return true;
}

static bool add_set(Arrangement *arrangement, const Set *set, GError **error)
{
    Dataset *dataset = arrangement->dataset;
    SetKey key = place(arrangement, set);
    if (!check_spelling(arrangement, set, key.variant, error))
        return false;
    if (!set->secondary && set_has_unit(set) && direction_of(set) == UNSET)
        return input_fail(set->input, set->line, error,
                          "buildoff does not know whether more '%s' is better; say --better higher "
                          "or --better lower",
                          set->unit);
    CellData *cell = cell_for(arrangement, set, key);
    if (set->higher_is_better != UNSET && !cell->secondary &&
        is_higher_better(set) != cell->higher_is_better)
        return input_fail(set->input, set->line, error,
                          "%s is better for %s, and not for what it would be compared with; say "
                          "--better, or give each test a title",
                          is_higher_better(set) ? "higher" : "lower", key.variant);
    double factor = unit_factor(set->unit, cell->unit);
    if (factor <= 0)
        return input_fail(set->input, set->line, error,
                          "%s is in %s, and cannot be compared with values in %s; if a column is a "
                          "setting, name it with --by",
                          key.variant, *set->unit ? set->unit : "no unit",
                          *cell->unit ? cell->unit : "no unit");
    if (FIND(cell->columns, variant, key.variant))
        return input_fail(set->input, set->line, error,
                          "'%s' is given twice; name the files with --name", key.variant);
    if (!FIND(dataset->variants, name, key.variant))
        list_add(dataset->variants, variant_result_new(dataset->arena, key.variant));
    Column *column = cell_column(dataset, cell, key.variant);
    *column = (Column){column->variant,         set->column.values, set->column.mean * factor,
                       set->column.sd * factor, set->column.count,  NULL};
    for (guint i = 0; i < column->values->len; i++)
        VALUE(column, i) *= factor;
    return dataset->variants->len <= MAX_VARIANTS ||
           input_past_limit(set->input, set->line, MAX_VARIANTS, "variants", error);
}

/* A secondary metric that some runs lack stays unpaired. */
static bool is_whole(const CellData *cell)
{
    EACH (const Column, column, cell->columns)
        if (column->values->len != AT(cell->columns, 0)->values->len)
            return false;
    return true;
}

static bool pair_up(Dataset *dataset, CellData *cell, GError **error)
{
    const Column *first = AT(cell->columns, 0);
    EACH (const Column, column, cell->columns)
        if (column->count || column->values->len != first->values->len)
            return fail(error,
                        "--paired needs a value of each variant in every row, but %s has %u and %s "
                        "has %u%s",
                        first->variant, first->values->len, column->variant, column->values->len,
                        column->count ? ", being a summary" : "");
    cell->design = DESIGN_INTERLEAVED;
    cell->rows = arena_array(dataset->arena, sizeof(Row));
    for (guint i = 0; i < first->values->len; i++)
        g_array_append_val(cell->rows, ((Row){.kind = ROUND_MEASURE}));
    return true;
}

/* The metrics that --judge names take the place of the main ones. */
static bool judge_cells(Dataset *dataset, const Strings *judged, GError **error)
{
    g_autoptr(Strings) metrics = strings_new();
    EACH (const CellData, cell, dataset->cells)
        strings_include(metrics, cell->metric);
    EACH (const char, name, judged) {
        if (strings_have(metrics, name))
            continue;
        g_autofree char *list = strings_join(metrics, ", ");
        return fail(error, "the files hold no %s to judge, only: %s", name, list);
    }
    g_autoptr(GHashTable) labels = table_new();
    EACH (CellData, cell, dataset->cells) {
        cell->secondary = judged->len ? !strings_have(judged, cell->metric) : cell->secondary;
        if (!cell->secondary && table_count(labels, cell->label) > 1)
            cell_make_further(dataset, cell);
    }
    g_autoptr(Strings) passed = strings_new();
    EACH (const CellData, cell, dataset->cells)
        if (!g_hash_table_contains(labels, cell->label) && cell->secondary && passed->len < LISTED)
            strings_include(passed, cell->label);
    g_autofree char *list = strings_join(passed, "; ");
    if (passed->len)
        notes_add(dataset->arena, dataset->notes, "skipped",
                  "These have none of the metrics that are judged: %s.", list);
    return true;
}

static void note_what_is_unmatched(Dataset *dataset)
{
    g_autoptr(Strings) lonely = strings_new();
    EACH (const CellData, cell, dataset->cells)
        if (!cell->secondary && cell->columns->len == 1 && dataset->variants->len > 1 &&
            lonely->len < LISTED)
            strings_add(lonely, cell->label);
    g_autofree char *list = strings_join(lonely, "; ");
    if (lonely->len)
        notes_add(dataset->arena, dataset->notes, "unmatched",
                  "Only one variant has values for: %s.", list);
}

bool sets_arrange(Dataset *dataset, const InputList *inputs, GError **error)
{
    g_autoptr(GHashTable) cells = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) spellings = table_new();
    Arrangement arrangement = {
        .dataset = dataset, .inputs = inputs, .cells = cells, .spellings = spellings};
    survey(&arrangement);
    bool paired = false;
    EACH (const Input, input, inputs) {
        bool any = false;
        EACH (const Set, set, input->sets) {
            any |= set->unit != NULL;
            if (set->unit && !add_set(&arrangement, set, error))
                return false;
        }
        if (!any)
            return input_fail(input, 1, error,
                              "found no measurements in it; expected numbers in lines or columns, "
                              "a table of mean, sd and n, or a benchmark tool's JSON");
        paired = input->options->paired;
    }
    EACH (CellData, cell, dataset->cells)
        if (paired && !(cell->secondary && !is_whole(cell)) && !pair_up(dataset, cell, error))
            return false;
    if (!judge_cells(dataset, AT(inputs, 0)->options->judged, error))
        return false;
    note_what_is_unmatched(dataset);
    if (!paired && dataset->variants->len > 1)
        notes_add(dataset->arena, dataset->notes, "unpaired",
                  "These values are unpaired: if the variants ran one after the other, a change in "
                  "the machine looks like a difference between them. Use --paired for rows "
                  "measured together.");
    if (dataset->variants->len > 1)
        notes_add(dataset->arena, dataset->notes, "one-layout",
                  "Each variant counts as one code layout. " ONE_LAYOUT_MEANING);
    return true;
}
