#include "import/lists.h"

#include "import/headings.h"
#include "import/mail.h"
#include "import/titles.h"

#include <math.h>

#define FAR_APART 4.0

/* What the rows of a file's lists have in common. */
typedef struct {
    int first_usual; /* the paragraph of the first usual variant's name; or 0 */
    bool solid;      /* something is beyond doubt a result */
} Survey;

static guint count_values(const Line *row)
{
    return row->count - row->labels;
}

static void survey_row(Survey *survey, const Grid *grid, const Line *row)
{
    RowLabel *label = row->label;
    const char *value = grid_field(grid, row, row->count - 1);
    if (label && label->first_value) {
        label->recurs = true;
        label->varies |= !g_str_equal(label->first_value, value);
    } else if (label) {
        label->first_value = value;
        if (!survey->first_usual && label->is_usual_variant)
            survey->first_usual = row->paragraph;
    }
    survey->solid |= (label && label->recurs) || survey->first_usual || count_values(row) > 1;
}

static bool is_telling(const RowLabel *label)
{
    return !label || label->recurs || label->is_usual_variant || label->is_measure;
}

/* Marks the paragraphs that have a telling row, and those where such a row has one value. */
enum { HAS_RESULT = 1, HAS_SINGLE_RESULT = 2, HAS_MEASURE = 4 };

static guint8 survey_paragraph(const Survey *survey, const Section *section, guint first)
{
    guint8 marks = 0;
    for (guint i = first; i < section->rows->len &&
                          AT(section->rows, i)->paragraph == AT(section->rows, first)->paragraph;
         i++) {
        const Line *row = AT(section->rows, i);
        const RowLabel *label = row->label;
        bool single = count_values(row) == 1;
        if (is_telling(label) || (!single && row->paragraph >= survey->first_usual))
            marks |= HAS_RESULT | (single && label ? HAS_SINGLE_RESULT : 0);
        marks |= label && label->is_measure ? HAS_MEASURE : 0;
    }
    return marks;
}

static bool drop_rows(const Survey *survey, Section *section, GError **error)
{
    const Grid *grid = section->grid;
    guint kept = 0;
    guint8 marks = 0;
    for (guint i = 0, paragraph = 0, results = 0; i < section->rows->len; i++) {
        const Line *row = AT(section->rows, i);
        if ((guint)row->paragraph != paragraph) {
            marks = survey_paragraph(survey, section, i);
            paragraph = (guint)row->paragraph;
            results = 0;
        }
        const RowLabel *label = row->label;
        bool single = count_values(row) == 1,
             beside_measures =
                 (marks & HAS_MEASURE) && label && !label->is_measure && !label->is_usual_variant,
             derived = label && (results || beside_measures) && label->is_derived;
        if (beside_measures && !derived && single && label->varies &&
            direction_in(label->text) == UNSET)
            return input_fail(grid->input, row->number, error,
                              "'%s' may be a setting or a result; make it a title with no colon, "
                              "or take such lines out",
                              label->text);
        bool stray =
            derived || (beside_measures && single && direction_in(label->text) == UNSET) ||
            (survey->solid && !is_telling(label) &&
             (!(marks & HAS_RESULT) || (single && !results && !(marks & HAS_SINGLE_RESULT))));
        results += !stray;
        if (!stray)
            AT(section->rows, kept++) = row;
    }
    list_truncate(section->rows, kept);
    return true;
}

bool lists_drop_strays(SectionList *sections, GError **error)
{
    Survey survey = {0};
    EACH (const Section, section, sections) {
        survey.solid |= section->kind == SECTION_TABLE ||
                        (section->kind == SECTION_BLOCK && section->rows->len > 1);
        for (guint i = 0; section->kind == SECTION_ROWS && i < section->rows->len; i++)
            survey_row(&survey, section->grid, AT(section->rows, i));
    }
    guint kept = 0;
    EACH (Section, section, sections) {
        if (section->kind == SECTION_ROWS && !drop_rows(&survey, section, error))
            return false;
        /* A sentence may have been folded before its last word. */
        bool ends_sentence = survey.solid && section->kind == SECTION_BLOCK &&
                             section->rows->len == 1 && AT(section->rows, 0)->count == 1 &&
                             section->heading && !is_label(section->grid, section->heading);
        if (section->rows->len && !ends_sentence) {
            section->kind = section->kind == SECTION_ROWS ? section_kind(section) : section->kind;
            AT(sections, kept++) = section;
        }
    }
    list_truncate(sections, kept);
    return true;
}

ListContext list_context(const SectionList *sections)
{
    static GRegex *range;
    ListContext context = {.alone = sections->len == 1};
    const RowLabel *measure = NULL;
    EACH (const Section, section, sections) {
        for (guint i = 0; section->kind == SECTION_BLOCK && i < section->rows->len; i++) {
            const RowLabel *label = AT(section->rows, i)->label;
            context.several_measures |= label && measure && label != measure;
            measure = measure ? measure : label;
        }
    }
    const Grid *grid = sections->len ? AT(sections, 0)->grid : NULL;
    for (guint i = 0; grid && i < MIN(grid->lines->len, LONGEST_MAIL / 100); i++) {
        const Line *line = LINE(grid, i);
        g_autofree char *text = grid_join(grid, line, 0, line->count);
        context.speaks_of_spread |= line->labels == line->count && speaks_of_spread(text);
        context.speaks_of_range |= text_matches(&range, "\\bmin(imum)?\\b.*\\bmax(imum)?\\b", text);
    }
    return context;
}

/* As "With 1, 8 and 32 clients" does. */
static bool lists_settings(const Section *section)
{
    static GRegex *regex;
    EACH (const char, label, section->path)
        if (text_matches(&regex,
                         "\\d+(,? and |, |/| or )\\d+ (client|thread|connection|job|worker)|"
                         "(client|thread|connection|job|worker)s?[ :=]+\\d+(, |/| and )\\d",
                         label))
            return true;
    return false;
}

/* The few numbers of one line, or of one label, may be a mean and its spread, or several tests. */
static bool check_are_runs(const Section *section, ListContext context, const Line *row,
                           const double *values, guint count, bool on_one_line, GError **error)
{
    enum { FEW = 5 };
    bool rises = true, falls = true;
    double least = INFINITY, most = 0;
    for (guint i = 0; i < count; i++) {
        rises &= !i || values[i] > values[i - 1];
        falls &= !i || values[i] < values[i - 1];
        least = fmin(least, values[i]);
        most = fmax(most, values[i]);
    }
    bool summary = (context.speaks_of_spread && count == 2 && falls) ||
                   (context.speaks_of_range && count > 1 && count <= 4 &&
                    (rises || context.speaks_of_spread)),
         apart = on_one_line && count > 1 &&
                 (lists_settings(section) ||
                  ((rises || falls || count <= FEW) && most > FAR_APART * least));
    return !(summary || apart) ||
           input_fail(section->grid->input, row->number, error,
                      "these numbers may not be runs of one test; put a heading over them, such as "
                      "'name mean sd n' or 'name  -c 1  -c 8', or if they are runs, write them as "
                      "'run 1: ...' on a line each");
}

/* Where the values of the rows with one label go. */
typedef struct {
    Set *set;
    const char *unit; /* of those that have none */
} Target;

static Target *find_target(Arena *arena, const Section *section, ListContext context,
                           const Line *row, GError **error)
{
    static GRegex *named_number;
    Input *input = section->grid->input;
    const char *label = row->label ? row->label->text : NULL;
    if (label && strchr(label, ' ') && text_matches(&named_number, "[:=] *\\d", label)) {
        input_fail(
            input, row->number, error,
            "this line names several numbers; put each on a line of its own, or make a table");
        return NULL;
    }
    Target *target = arena_make(arena, Target);
    Heading over = heading_read(arena, section->variant ? section->variant : "");
    const char *name = section->variant ? over.name : NULL, *test = section->title, *metric = NULL;
    bool is_variant = is_usual_variant_name(name);
    target->unit = *over.unit ? over.unit : section_unit(arena, section);
    if (label && section->kind == SECTION_BLOCK) {
        Heading measure = heading_read(arena, metric = label);
        target->unit = g_str_equal(label, "tps") ? "tx/s"
                       : *measure.unit           ? measure.unit
                                                 : target->unit;
        test = context.several_measures ? titles_join(arena, test, label) : test;
    } else if (label && name) {
        test = titles_join(arena, test, label);
        is_variant = true;
    } else if (label) {
        name = label;
        is_variant = is_usual_variant_name(name);
    }
    if (context.alone && name && name == over.name &&
        (over.meaning != MEANS_NOTHING || is_measure_name(name))) {
        metric = metric ? metric : name;
        name = NULL;
    }
    if (context.alone && input->file_count > 1 && name == over.name && section->text->len &&
        AT(section->text, section->text->len - 1)->commented)
        name = NULL;
    /* Among several files, a name is more likely that of a test that they share. */
    SetKey key = !test ? (SetKey){.subject = name}
                 : is_variant || (name && input->file_count == 1)
                     ? (SetKey){.variant = name, .workload = test}
                     : (SetKey){.workload = titles_join(arena, test, name)};
    key.metric = metric;
    target->set = input_set(input, key, row->number);
    target->set->defers_to_file = context.alone && name && name == over.name && strchr(name, ' ');
    return target;
}

bool list_read(const Section *section, ListContext context, GError **error)
{
    const Grid *grid = section->grid;
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GHashTable) targets = g_hash_table_new(NULL, NULL);
    Target *target = NULL;
    Set *set = NULL;
    bool plain = true;
    EACH (const Line, row, section->rows) {
        /* A line that was wrapped goes on in the next. */
        if (!target || row->label)
            target = g_hash_table_lookup(targets, row->label);
        if (!target && !(target = find_target(arena, section, context, row, error)))
            return false;
        if (row->label)
            table_put(targets, row->label, target);
        set = target->set;
        guint before = set->column.values->len, first = row_first_value(grid, row);
        plain &= !first;
        /* A unit at the end of a line goes for all of it. */
        Quantity last = {.unit = ""};
        if (row->count > first + 1)
            quantity_read(grid_field(grid, row, row->count - 1), grid->decimal, &last);
        const char *unit = *last.unit && !*target->unit ? last.unit : target->unit;
        for (guint i = first; i < row->count; i++) {
            Quantity quantity;
            if (!grid_quantity(grid, row, grid_field(grid, row, i), &quantity, error) ||
                !section_add(section, row, set, quantity.value,
                             *quantity.unit ? quantity.unit : unit, error))
                return false;
        }
        if (!check_are_runs(section, context, row, &DOUBLES(set->column.values)[before],
                            set->column.values->len - before, true, error))
            return false;
    }
    return !set || !plain ||
           check_are_runs(section, context, AT(section->rows, 0), DOUBLES(set->column.values),
                          set->column.values->len, false, error);
}
