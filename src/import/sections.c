/* Finds the runs of data among titles, sentences and comments, and reads each as a table or a list.
 */
#include "import/headings.h"
#include "import/readers.h"
#include "import/table.h"

enum { LISTED_LINES = 8, NEARBY_LINES = 20 };

typedef enum { TEXT, NUMBERS, LABELLED } Shape;

static guint count_labels(const Grid *grid, const Line *line)
{
    guint count = line->count;
    while (count && (is_quantity(grid_field(grid, line, count - 1)) ||
                     is_missing(grid_field(grid, line, count - 1))))
        count--;
    return count;
}

static Shape shape_of(const Grid *grid, const Line *line)
{
    guint labels = count_labels(grid, line), numbers = 0;
    for (guint i = line->count; labels && !numbers && i-- > (grid->separator == ' ' ? labels : 0);)
        numbers += is_quantity(grid_field(grid, line, i));
    return !labels ? NUMBERS : numbers ? LABELLED : TEXT;
}

/* As in "clients,15.1,15.2", or "gcc 12" over a list. */
static bool is_heading_with_numbers(const Grid *grid, guint index, const Section *current)
{
    const Line *line = LINE(grid, index);
    if (current->rows->len && grid->separator != ' ' && line->count > 1)
        return false;
    bool next_is_plain =
        index + 1 < grid->lines->len && shape_of(grid, LINE(grid, index + 1)) == NUMBERS;
    guint labels = count_labels(grid, line);
    bool has_values =
        labels < line->count &&
        (line->count > labels + 1 || g_str_has_suffix(grid_field(grid, line, labels - 1), ":"));
    if ((current->rows->len && !next_is_plain && line->count > 1) ||
        (has_values &&
         (grid->separator == ' ' || g_str_has_suffix(grid_field(grid, line, 0), ":"))))
        return false;
    g_autoptr(Arena) arena = arena_new();
    Meaning first = heading_read(arena, grid_field(grid, line, 0)).meaning;
    bool has_heading =
        current->heading && current->heading->count >= line->count && grid->separator != ' ';
    return !has_heading && (next_is_plain || (first >= MEANS_VARIANT && first <= MEANS_PARAMETER &&
                                              !current->heading));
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
    if (g_str_has_suffix(grid_field(grid, line, line->count - 1), ":") ||
        line->count > 2 + (current->heading ? current->heading->count : 0))
        return false;
    if (shares_label_with_rows(grid, line, current))
        return true;
    bool follows_data =
        current->rows->len && AT(current->rows, current->rows->len - 1)->number + 1 == line->number;
    bool starts_as_number =
        g_regex_match_simple("^[-+~<>]?[.,]?\\d[^ ]*( \\S+)?$", first, G_REGEX_RAW, 0);
    bool in_table = current->heading && line->count > 1 && line->count == current->heading->count &&
                    !g_str_equal(first, grid_field(grid, current->heading, 0)) &&
                    grid->separator != ' ';
    return (follows_data && (in_table || starts_as_number ||
                             g_regex_match_simple("^(-?inf|#|error|fail|timeout|crash)", first,
                                                  G_REGEX_RAW | G_REGEX_CASELESS, 0))) ||
           (line->count == 1 &&
            g_regex_match_simple("^\\d+[.,]\\d+([^-\\d]|$)", first, G_REGEX_RAW, 0));
}

static Section *start_section(Arena *arena, SectionList *sections, const Grid *grid,
                              const Line *heading)
{
    Section *last = sections->len ? AT(sections, sections->len - 1) : NULL;
    if (last && !last->rows->len) {
        last->title =
            last->heading
                ? arena_take_text(arena, grid_join(grid, last->heading, 0, last->heading->count))
                : NULL;
        last->heading = heading;
        return last;
    }
    Section *section = arena_make(arena, Section);
    *section = (Section){grid, heading, arena_list(arena), NULL, NULL};
    list_add(sections, section);
    return section;
}

static void note_skipped(Strings *skipped, const Line *line)
{
    if (skipped->len < LISTED_LINES)
        strings_addf(skipped, "%d", line->number);
    else if (skipped->len == LISTED_LINES)
        strings_add(skipped, "and more");
}

static bool holds_several_decimals(const Grid *grid, const Line *line)
{
    g_autofree char *text = grid_join(grid, line, 0, line->count);
    return g_regex_match_simple("(^|[ =])\\d+[.,]\\d+.*[ =]\\d+[.,]\\d", text, G_REGEX_RAW, 0);
}

/* `ordinary` remembers the labels that do not, which spares long tables the patterns. */
static bool sums_up(const Grid *grid, const Line *line, const Section *current,
                    GHashTable *ordinary)
{
    const char *label = grid_field(grid, line, 0);
    if (current->rows->len < 2 || g_hash_table_contains(ordinary, label))
        return false;
    if (is_summary_label(label) && !is_summary_label(grid_field(grid, AT(current->rows, 0), 0)))
        return true;
    table_put(ordinary, label, NULL);
    return false;
}

static SectionList *find_sections(Arena *arena, const Grid *grid, Strings *skipped)
{
    SectionList *sections = arena_list(arena);
    g_autoptr(GHashTable) ordinary = g_hash_table_new(g_str_hash, g_str_equal);
    Section *current = start_section(arena, sections, grid, NULL);
    for (guint i = 0; i < grid->lines->len; i++) {
        Line *line = LINE(grid, i);
        Shape shape = shape_of(grid, line);
        if (line->commented &&
            !(shape == NUMBERS && current->heading && !current->heading->commented &&
              (!current->rows->len || AT(current->rows, 0)->commented))) {
            /* It may still head columns, or a table in Markdown. */
            const Line *next = i + 1 < grid->lines->len ? LINE(grid, i + 1) : NULL;
            if (shape == TEXT && next &&
                (grid->separator == '|' || (!current->rows->len && !current->heading &&
                                            line->count > 1 && line->count == next->count)))
                current = start_section(arena, sections, grid, line);
            else if (current->rows->len && next)
                input_note(grid->input, "skipped",
                           "the values on both sides of its comments count as one series; a label "
                           "takes no #.");
        } else if (shape == TEXT && current->heading && current->heading->count > 1 &&
                   !current->rows->len && holds_only_units(grid, line)) {
            current->units = line;
        } else if (shape == LABELLED && sums_up(grid, line, current, ordinary)) {
            note_skipped(skipped, line);
        } else if (shape == TEXT ? !is_spoiled_value(grid, line, current)
                                 : shape == LABELLED && is_heading_with_numbers(grid, i, current)) {
            if (holds_several_decimals(grid, line))
                note_skipped(skipped, line);
            current = start_section(arena, sections, grid, line);
        } else {
            list_add(current->rows, line);
        }
    }
    if (!current->rows->len)
        list_remove(sections, current);
    return sections;
}

static bool is_table(const Section *section)
{
    const Grid *grid = section->grid;
    guint width = 0, labelled = 0;
    EACH (const Line, row, section->rows) {
        width = MAX(width, row->count);
        if (labelled == row_index)
            labelled +=
                g_str_has_suffix(grid_field(grid, row, MAX(count_labels(grid, row), 1) - 1), ":") ||
                (!section->heading && shape_of(grid, row) == LABELLED);
    }
    const Line *heading = section->heading, *first = AT(section->rows, 0);
    if (labelled == section->rows->len || first->commented ||
        g_str_has_suffix(grid_field(grid, first, 0), ":"))
        return false;
    if (!heading)
        return width > 1 && section->rows->len > 1;
    bool is_label = g_str_has_suffix(grid_field(grid, heading, heading->count - 1), ":");
    return !is_label && heading->count > 1 && (width > 1 || grid->separator != ' ');
}

/* Numbers under a label, or after one on their line. */
static bool read_list(Arena *arena, const Section *section, bool alone, bool labels_repeat,
                      GError **error)
{
    const Grid *grid = section->grid;
    const char *title =
        section->heading
            ? arena_take_text(arena, grid_join(grid, section->heading, 0, section->heading->count))
            : NULL;
    Heading heading = title ? heading_read(arena, title) : (Heading){NULL, "", MEANS_NOTHING};
    bool names_measure = alone && heading.meaning != MEANS_NOTHING;
    Set *common = NULL;
    EACH (const Line, row, section->rows) {
        guint labels = shape_of(grid, row) == LABELLED ? count_labels(grid, row) : 0;
        g_autofree char *label = labels ? grid_join(grid, row, 0, labels) : NULL;
        bool numbers_runs =
            label && g_ascii_isdigit(label[MAX(strlen(label), 1) - 1]) && is_run_label(label);
        SetKey key = {.subject = names_measure ? NULL : heading.name,
                      .metric = names_measure ? heading.name : NULL};
        if (label && !numbers_runs && !alone && is_usual_variant_name(heading.name))
            key = (SetKey){.variant = heading.name, .workload = label};
        else if (label && !numbers_runs)
            key = labels_repeat ? (SetKey){.variant = label, .workload = heading.name}
                                : (SetKey){.subject = label};
        Set *set = common && !label ? common : input_set(grid->input, key, row->number);
        set->defers_to_file = alone && title && strchr(heading.name, ' ');
        common = set; /* a line that was wrapped goes on in the next */
        for (guint i = labels; i < row->count; i++) {
            Quantity quantity;
            if (!grid_quantity(grid, row, grid_field(grid, row, i), &quantity, error) ||
                !set_add(set, quantity.value, *quantity.unit ? quantity.unit : heading.unit,
                         row->number, error))
                return false;
        }
    }
    return true;
}

/* Whether the labels of rows recur under several headings, which then name workloads. */
static bool labels_recur(const SectionList *sections)
{
    g_autoptr(GHashTable) seen = table_new();
    EACH (const Section, section, sections) {
        const Line *row = AT(section->rows, 0);
        if (shape_of(section->grid, row) == LABELLED &&
            !g_hash_table_insert(
                seen, grid_join(section->grid, row, 0, count_labels(section->grid, row)), NULL))
            return true;
    }
    return false;
}

/* "CPUs: 8" before "master: 1.1 1.2 1.3" describes the machine. */
static void drop_settings(const Section *section, Strings *skipped)
{
    const Grid *grid = section->grid;
    guint settings = 0;
    EACH (const Line, row, section->rows) {
        guint labels = count_labels(grid, row);
        if (!labels || !g_str_has_suffix(grid_field(grid, row, labels - 1), ":") ||
            row->count == labels + 2)
            return;
        if (row->count > labels + 2)
            break;
        settings++;
    }
    for (guint i = 0; settings < section->rows->len && i < settings; i++)
        note_skipped(skipped, AT(section->rows, i));
    list_remove_first(section->rows, settings < section->rows->len ? settings : 0);
}

/* A lone line such as "Date: 2024" or "Page 1" beside real data is no variant. */
static void drop_stray_lines(SectionList *sections, Strings *skipped)
{
    for (guint i = sections->len; i-- > 0 && sections->len > 1;) {
        const Section *section = AT(sections, i),
                      *next = i + 1 < sections->len ? AT(sections, i + 1) : NULL;
        bool all_labelled = true;
        EACH (const Line, row, section->rows)
            all_labelled &= shape_of(section->grid, row) == LABELLED;
        const Line *own = AT(section->rows, 0), *coming = next ? AT(next->rows, 0) : NULL;
        bool single = own->count == count_labels(section->grid, own) + 1;
        if (!all_labelled || !next || is_table(section) ||
            !(is_table(next) || (single && (shape_of(next->grid, coming) == NUMBERS ||
                                            coming->count > count_labels(next->grid, coming) + 2))))
            continue;
        EACH (const Line, row, section->rows)
            note_skipped(skipped, row);
        list_remove_at(sections, i);
    }
}

bool read_tables(Input *input, GError **error)
{
    bool says_higher = strcasestr(input->text, "higher is better"),
         says_lower = strcasestr(input->text, "lower is better");
    g_auto(Grid) grid = {0};
    g_autoptr(Arena) arena = arena_new();
    if (!grid_make(&grid, input, ledger_new(arena, input->text), error))
        return false;
    g_autoptr(Strings) skipped = strings_new();
    SectionList *sections = find_sections(arena, &grid, skipped);
    drop_stray_lines(sections, skipped);
    EACH (const Section, section, sections)
        drop_settings(section, skipped);
    const Section *first = sections->len ? AT(sections, 0) : NULL,
                  *second = sections->len > 1 ? AT(sections, 1) : NULL;
    if (second && !first->heading && shape_of(&grid, AT(first->rows, 0)) == NUMBERS)
        return input_fail(
            input, second->heading->number, error,
            "'%.60s' is not a number; if it is a label, the values above it need one too",
            grid_field(&grid, second->heading, 0));
    bool recur = labels_recur(sections);
    EACH (Section, section, sections) {
        section->title = !second || !second->title ? NULL : section->title;
        if (!(summary_rows_fit(section) ? summary_rows_read(section, error)
              : is_table(section)       ? table_read(section, error)
                                        : read_list(arena, section, !second, recur, error)))
            return false;
    }
    EACH (Set, set, input->sets)
        set->higher_is_better = says_higher == says_lower ? UNSET : says_higher ? YES : NO;
    g_autofree char *list = strings_join(skipped, ", ");
    if (skipped->len)
        input_note(input, "skipped",
                   "the numbers on these lines are not taken as measurements: %s.", list);
    return true;
}
