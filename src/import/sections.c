#include "import/sections.h"

#include "import/headings.h"

#include <math.h>

#define FAR_APART 3.0

enum { NEARBY_LINES = 20, MOST_WORDS_IN_LABEL = 6 };

typedef enum { TEXT, NUMBERS, LABELLED } Shape;

static guint count_words(const Grid *grid, const Line *line, guint fields)
{
    guint words = 0;
    for (guint i = 0; i < fields; i++)
        for (const char *c = grid_field(grid, line, i); c; c = strchr(c + 1, ' '))
            words += *c && c[1] != ' ';
    return words;
}

static bool ends_label(const char *field)
{
    const char *last = *field ? field + strlen(field) - 1 : field;
    return *last == ':' || *last == '=';
}

/* A sentence may end with a number, and "clients: 8" labels what follows it. */
static bool only_looks_labelled(const Grid *grid, const Line *line, guint labels)
{
    const char *last = grid_field(grid, line, labels - 1);
    if (line->count != labels + 1)
        return false;
    static const char *const prepositions[] = {"in",   "within", "for", "over",
                                               "with", "on",     "at",  NULL};
    if (!ends_label(last))
        return line->separator == ' ' && (count_words(grid, line, labels) > MOST_WORDS_IN_LABEL ||
                                          (labels > 2 && index_of(prepositions, last) >= 0));
    return labels <= 2 && (labels == 1 || !last[1]) && is_parameter_name(grid_field(grid, line, 0));
}

static Shape shape_of(const Grid *grid, const Line *line)
{
    guint labels = line->labels, numbers = 0;
    for (guint i = line->count; labels && !numbers && i-- > (line->separator == ' ' ? labels : 0);)
        numbers += grid_has_number(grid, line, i);
    return !labels                                               ? NUMBERS
           : numbers && !only_looks_labelled(grid, line, labels) ? LABELLED
                                                                 : TEXT;
}

guint row_first_value(const Grid *grid, const Line *row)
{
    guint labels = row->labels;
    /* A spoiled value would pass for part of the label. */
    for (guint i = 0; i + 1 < labels; i++)
        if (ends_label(grid_field(grid, row, i)) &&
            !ends_label(grid_field(grid, row, labels - 1)) &&
            (labels == row->count || is_quantity(grid_field(grid, row, i + 1))))
            return i + 1;
    return labels < row->count ? labels : 0;
}

static RowLabel *find_label(Arena *arena, GHashTable *known, const Grid *grid, const Line *row)
{
    guint labels = row_first_value(grid, row);
    g_autofree char *text = labels ? grid_join(grid, row, 0, labels) : NULL;
    RowLabel *label = text ? g_hash_table_lookup(known, text) : NULL;
    if (label || !text || is_run_label(text))
        return label;
    label = arena_make(arena, RowLabel);
    *label = (RowLabel){.text = arena_text(arena, text),
                        .is_measure = is_measure_name(text),
                        .is_usual_variant = is_usual_variant_name(text),
                        .is_derived = is_derived_name(text)};
    table_put(known, label->text, label);
    return label;
}

bool is_label(const Grid *grid, const Line *line)
{
    const char *last = grid_field(grid, line, line->count - 1);
    return line->marked || line->commented || ends_label(last) ||
           (count_words(grid, line, line->count) <= MOST_WORDS_IN_LABEL && *last &&
            !strchr(".,!?", last[strlen(last) - 1]));
}

/* As in "clients,15.1,15.2", or "gcc 12" over a list. */
static bool is_heading_with_numbers(const Grid *grid, guint index, const Section *current)
{
    const Line *line = LINE(grid, index);
    if (current->rows->len && line->separator != ' ' && line->count > 1)
        return false;
    bool next_is_plain =
        index + 1 < grid->lines->len && shape_of(grid, LINE(grid, index + 1)) == NUMBERS;
    guint labels = line->labels;
    bool has_values =
        labels < line->count &&
        (line->count > labels + 1 || g_str_has_suffix(grid_field(grid, line, labels - 1), ":"));
    if ((current->rows->len && !next_is_plain && line->count > 1) ||
        (has_values &&
         (line->separator == ' ' || g_str_has_suffix(grid_field(grid, line, 0), ":"))))
        return false;
    g_autoptr(Arena) arena = arena_new();
    Meaning first = heading_read(arena, grid_field(grid, line, 0)).meaning;
    bool has_heading =
        current->heading && current->heading->count >= line->count && line->separator != ' ';
    return !has_heading && (next_is_plain || (first >= MEANS_VARIANT && first <= MEANS_PARAMETER &&
                                              !current->heading));
}

/* As "threads 1 8 32" does over a row for master. */
static bool heads_variants(const Grid *grid, guint index, const Section *current)
{
    const Line *line = LINE(grid, index), *next = line + 1;
    if (index + 1 == grid->lines->len || line->count < 2 || line->paragraph != next->paragraph ||
        (current->rows->len &&
         AT(current->rows, current->rows->len - 1)->paragraph == line->paragraph) ||
        !is_usual_variant_name(grid_field(grid, next, 0)))
        return false;
    const char *first = grid_field(grid, line, 0);
    bool has_corner = !is_quantity(first);
    double last = 0;
    for (guint i = has_corner; i < line->count; i++) {
        const char *field = grid_field(grid, line, i);
        if (!(g_ascii_strtod(field, NULL) >= 1.5 * last) || strchr(field, '.'))
            return false;
        last = g_ascii_strtod(field, NULL);
    }
    return last > 0 && !is_usual_variant_name(first) && line->count + !has_corner == next->count &&
           next->count > 2;
}

/* As "base,n/a" does among the other rows of base. */
static bool shares_label_with_rows(const Grid *grid, const Line *line, const Section *current)
{
    const Line *first = LINE(grid, 0), *end = first + grid->lines->len;
    for (const Line *other = line - MIN(line - first, NEARBY_LINES);
         current->heading && other < end && other <= line + NEARBY_LINES; other++)
        if (g_str_equal(grid_field(grid, other, 0), grid_field(grid, line, 0)) &&
            shape_of(grid, other) == LABELLED && current->heading->count > 1 &&
            other != current->heading)
            return true;
    return false;
}

static bool holds_only_units(const Grid *grid, const Line *line)
{
    for (guint i = 0; i < line->count; i++)
        if (*grid_field(grid, line, i) && !is_unit(grid_field(grid, line, i)))
            return false;
    return true;
}

/* A line that was meant as a value must not pass for a label. */
static bool is_spoiled_value(const Grid *grid, const Line *line, const Section *current)
{
    const char *first = grid_field(grid, line, 0);
    const Line *above = current->rows->len ? AT(current->rows, current->rows->len - 1) : NULL;
    bool follows_data = above && above->number + 1 == line->number;
    if (g_str_has_suffix(grid_field(grid, line, line->count - 1), ":") ||
        (strchr(first, ' ') && is_parameter_name(strrchr(first, ' ') + 1)))
        return false;
    if ((follows_data && line->count > 1 && g_str_equal(first, grid_field(grid, above, 0))) ||
        (ends_label(first) && line->count > 2 && is_quantity(grid_field(grid, line, 1)) &&
         is_quantity(grid_field(grid, line, line->count - 1))))
        return true;
    if (line->count > 2 + (current->heading ? current->heading->count : 0))
        return false;
    if (shares_label_with_rows(grid, line, current))
        return true;
    static GRegex *number, *failure, *decimal;
    bool starts_as_number = text_matches(&number, "^[-+~<>]?[.,]?\\d[^ ]*( \\S+)?$", first);
    bool in_table = current->heading && line->count > 1 && line->count == current->heading->count &&
                    !g_str_equal(first, grid_field(grid, current->heading, 0)) &&
                    line->separator != ' ';
    return (follows_data &&
            (in_table || starts_as_number ||
             text_matches(&failure, "^(-?inf|#|error|fail|timeout|crash)", first))) ||
           (line->count == 1 && text_matches(&decimal, "^\\d+[.,]\\d+([^-\\d]|$)", first));
}

static Section *start_section(Arena *arena, SectionList *sections, const Grid *grid)
{
    if (sections->len && !AT(sections, sections->len - 1)->rows->len)
        return AT(sections, sections->len - 1);
    Section *section = arena_make(arena, Section);
    *section = (Section){.grid = grid, .text = arena_list(arena), .rows = arena_list(arena)};
    list_add(sections, section);
    return section;
}

/* As "Average,121,116" and "insert,StDev,1.4,1.4" do. `ordinary` remembers the labels that do not,
 * which spares long tables the patterns. */
static bool sums_up(const Grid *grid, const Line *line, const Section *current,
                    GHashTable *ordinary)
{
    for (guint i = 0; current->rows->len >= 2 && i < MAX(line->labels, 1); i++) {
        const char *label = grid_field(grid, line, i),
                   *first = grid_field(grid, AT(current->rows, 0), i);
        if (g_hash_table_contains(ordinary, label))
            continue;
        if (!is_summary_label(label))
            table_put(ordinary, label, NULL);
        else if (i ? is_quantity(first) || is_run_label(first) : !is_summary_label(first))
            return true;
    }
    return false;
}

static bool is_table(const Section *section)
{
    const Grid *grid = section->grid;
    guint width = 0, labelled = 0;
    EACH (const Line, row, section->rows) {
        width = MAX(width, row->count);
        if (labelled == row_index)
            labelled += ends_label(grid_field(grid, row, MAX(row->labels, 1) - 1)) ||
                        (!section->heading && shape_of(grid, row) == LABELLED);
    }
    const Line *heading = section->heading, *first = AT(section->rows, 0);
    if (labelled == section->rows->len || first->commented ||
        g_str_has_suffix(grid_field(grid, first, 0), ":"))
        return false;
    if (!heading)
        return width > 1 && section->rows->len > 1;
    return !ends_label(grid_field(grid, heading, heading->count - 1)) && !heading->marked &&
           !ends_label(grid_field(grid, heading, 0)) && heading->count > 1 &&
           (width > 1 || first->separator != ' ');
}

SectionKind section_kind(const Section *section)
{
    if (is_table(section))
        return SECTION_TABLE;
    EACH (const Line, row, section->rows)
        if (row->label && !row->label->is_measure)
            return SECTION_ROWS;
    return SECTION_BLOCK;
}

/* After a blank line, only a row like its own goes on with a table. */
static bool leaves_table(const Grid *grid, const Line *line, const Section *current)
{
    const Line *last = current->rows->len ? AT(current->rows, current->rows->len - 1) : NULL;
    return last && last->paragraph != line->paragraph && current->heading &&
           (last->separator != line->separator ||
            (line->count != last->count && line->separator == ' ') ||
            ends_label(grid_field(grid, line, MAX(line->labels, 1) - 1))) &&
           shape_of(grid, line) == LABELLED && current->heading->count > 1 &&
           !ends_label(grid_field(grid, last, MAX(last->labels, 1) - 1));
}

/* A comment may head columns, or be a title in Markdown. Among plain numbers it is only a comment.
 */
static Section *take_comment(Arena *arena, SectionList *sections, const Line *line,
                             const Line *next)
{
    Section *current = AT(sections, sections->len - 1);
    const Grid *grid = current->grid;
    bool in_table = current->rows->len && current->heading && current->heading->count > 1 && next &&
                    next->count == current->heading->count && next->separator != ' ' &&
                    shape_of(grid, next) != TEXT;
    if (!next || shape_of(grid, line) != TEXT)
        return current;
    if (current->rows->len && (in_table || shape_of(grid, next) == NUMBERS)) {
        input_note(
            grid->input, "skipped",
            "the values on both sides of its comments count as one series; a label takes no #.");
        return current;
    }
    bool heads = !current->rows->len && !current->heading && line->count > 1 &&
                 line->count == next->count && !ends_label(grid_field(grid, next, 0));
    current = start_section(arena, sections, grid);
    list_add(current->text, line);
    current->heading = heads ? line : current->heading;
    return current;
}

static bool label_rows(Arena *arena, const Grid *grid, const SectionList *sections, GError **error)
{
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    EACH (Section, section, sections) {
        for (guint i = is_table(section) ? section->rows->len : 0; i < section->rows->len; i++) {
            Line *row = LINE(grid, AT(section->rows, i) - LINE(grid, 0));
            row->label = find_label(arena, known, grid, row);
            if (!input_may_hold(grid->input, g_hash_table_size(known), row->number, error))
                return false;
        }
        section->kind = section_kind(section);
    }
    return true;
}

SectionList *sections_find(Arena *arena, const Grid *grid, const LineList **after, GError **error)
{
    SectionList *sections = arena_list(arena);
    g_autoptr(GHashTable) ordinary = g_hash_table_new(g_str_hash, g_str_equal);
    Section *current = start_section(arena, sections, grid);
    for (guint i = 0; i < grid->lines->len; i++) {
        const Line *line = LINE(grid, i);
        Shape shape = heads_variants(grid, i, current) ? TEXT : shape_of(grid, line);
        if (line->commented &&
            !(shape == NUMBERS && current->heading && !current->heading->commented &&
              (!current->rows->len || AT(current->rows, 0)->commented))) {
            current =
                take_comment(arena, sections, line, i + 1 < grid->lines->len ? line + 1 : NULL);
        } else if (shape == TEXT && current->heading && current->heading->count > 1 &&
                   !current->rows->len && holds_only_units(grid, line)) {
            current->units = line;
        } else if (shape == LABELLED && sums_up(grid, line, current, ordinary)) {
            continue;
        } else if (shape == TEXT ? !is_spoiled_value(grid, line, current)
                                 : shape == LABELLED && is_heading_with_numbers(grid, i, current)) {
            current = start_section(arena, sections, grid);
            list_add(current->text, current->heading = line);
        } else {
            current =
                leaves_table(grid, line, current) ? start_section(arena, sections, grid) : current;
            list_add(current->rows, line);
        }
    }
    *after = start_section(arena, sections, grid)->text;
    list_truncate(sections, sections->len - 1);
    return label_rows(arena, grid, sections, error) ? sections : NULL;
}

const char *section_unit(Arena *arena, const Section *section)
{
    for (guint i = section->path->len; i-- > 0;)
        if (AT(section->path, i) != section->variant)
            return heading_read(arena, AT(section->path, i)).unit;
    return "";
}

bool section_add(const Section *section, const Line *row, Set *set, double value, const char *unit,
                 GError **error)
{
    line_usage_mark(section->grid->usage, row->number,
                    row->trimmed ? USED_AS_VALUES | USED_IN_PART : USED_AS_VALUES);
    guint before = set->column.values->len;
    bool resumes = before && (set->paragraph != row->paragraph || row->trimmed);
    set->section = set->section ? set->section : section;
    set->paragraph = row->paragraph;
    if (!set_add(set, value, unit, row->number, error))
        return false;
    const double *last = &DOUBLES(set->column.values)[before];
    return !resumes || set->column.values->len == before ||
           !(fabs(log(last[0] / last[-1])) > log(FAR_APART)) ||
           input_fail(
               set->input, row->number, error,
               "this value is far from those with the same label from line %d; if they are "
               "different tests, give each a title, and else take out the blank lines and remarks",
               set->line);
}
