/* Reads what people type: finds its tables and lists, reads each, and sees which way is better. */
#include "import/readers.h"

#include "base/units.h"
#include "import/headings.h"
#include "import/lists.h"
#include "import/mail.h"
#include "import/table.h"
#include "import/titles.h"

/* What a text says of the direction, in so many words. */
static Choice stated_in(const char *text)
{
    static GRegex *higher, *lower;
    bool up = text_matches(&higher, "\\b(higher|more|bigger|larger)( \\w+)? (is|=) better", text),
         down = text_matches(&lower, "\\b(lower|less|smaller)( \\w+)? (is|=) better", text);
    return up == down ? UNSET : up ? YES : NO;
}

typedef struct {
    GHashTable *stated; /* by section, the Line that says it */
    Choice general;
    bool speaks_of_rates;
} Statements;

static void take_statement(Statements *statements, const SectionList *sections, guint index,
                           const Line *line)
{
    const Section *before = index ? AT(sections, index - 1) : NULL,
                  *next = index < sections->len ? AT(sections, index) : NULL;
    const Grid *grid = AT(sections, 0)->grid;
    g_autofree char *text = grid_join(grid, line, 0, line->count);
    statements->speaks_of_rates |=
        (!next || next->kind != SECTION_TABLE || line != next->heading) && text_mentions_rate(text);
    Choice stated = stated_in(text);
    if (stated == UNSET)
        return;
    bool one_test = !AT(sections, sections->len - 1)->title,
         under_rows =
             before && AT(before->rows, before->rows->len - 1)->paragraph == line->paragraph,
         over_rows =
             next && (is_label(grid, line) || AT(next->rows, 0)->paragraph == line->paragraph);
    if (one_test || (!before && !over_rows))
        statements->general = stated;
    const Section *owner = under_rows && (!over_rows || *text == '(') ? before
                           : over_rows || (one_test && next)          ? next
                           : one_test                                 ? before
                                                                      : NULL;
    if (owner)
        table_put(statements->stated, owner, g_memdup2(&stated, sizeof stated));
    else if (before) /* it stands between two tests, and may speak of either */
        statements->speaks_of_rates |= stated == YES;
}

/* The nearest thing that tells: the unit, the names of the values, and then their titles. */
static Choice implied_direction(const Set *set)
{
    const Section *section = set->section;
    const char *const names[] = {set->unit, set->key.metric, set->key.subject, set->key.variant};
    Choice direction = UNSET;
    for (size_t i = 0; direction == UNSET && i < G_N_ELEMENTS(names); i++)
        direction = names[i] ? direction_in(names[i]) : UNSET;
    const char *test = set->key.workload ? set->key.workload : "";
    bool has_unit = set_has_unit(set);
    if (direction == UNSET && !has_unit)
        direction = direction_in(test + (section->title && g_str_has_prefix(test, section->title)
                                             ? strlen(section->title)
                                             : 0));
    /* A title may have ended with its table, but a label over blocks goes on to the next like it.
     */
    guint outermost = section->kind == SECTION_BLOCK ? 0 : section->inherited;
    for (guint i = section->path->len; direction == UNSET && !has_unit && i-- > outermost;)
        if (!g_str_has_suffix(AT(section->path, i), "."))
            direction = direction_in(AT(section->path, i));
    return direction;
}

static bool settle_directions(const Input *input, const SectionList *sections,
                              const LineList *after, GError **error)
{
    g_autoptr(GHashTable) stated = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                          by_title = table_new();
    Statements statements = {.stated = stated};
    for (guint i = 0; sections->len && i <= sections->len; i++)
        EACH (const Line, line, i < sections->len ? AT(sections, i)->text : after)
            take_statement(&statements, sections, i, line);
    EACH (const Section, section, sections)
        if (g_hash_table_contains(stated, section))
            g_hash_table_insert(by_title, g_strdup(section->title ? section->title : ""),
                                g_memdup2(g_hash_table_lookup(stated, section), sizeof(Choice)));
    EACH (Set, set, input->sets) {
        const Section *section = set->section;
        if (!section)
            continue;
        const Choice *own = g_hash_table_lookup(by_title, section->title ? section->title : "");
        Choice implied = implied_direction(set);
        bool has_own_test = g_strcmp0(set->key.workload, section->title) != 0;
        set->higher_is_better = own && !(has_own_test && implied != UNSET) ? *own
                                : implied != UNSET                         ? implied
                                                                           : statements.general;
        if (set->higher_is_better == UNSET && statements.speaks_of_rates && set->unit &&
            !*set->unit && input->options->higher_is_better == UNSET)
            return input_fail(
                input, set->line, error,
                "the text speaks of a rate, and nothing says whether these values are "
                "one; say --better, or put a unit over them");
    }
    return true;
}

bool read_tables(Input *input, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    LineUsage *usage = line_usage_new(arena, input->text);
    if (could_be_mail(input->text))
        mail_blank_trimmings(input->text);
    g_auto(Grid) grid = {0};
    if (!grid_make(&grid, input, usage, error))
        return false;
    const LineList *after = NULL;
    SectionList *sections = sections_find(arena, &grid, &after, error);
    if (!sections || !lists_drop_strays(sections, error))
        return false;
    const Section *first = sections->len ? AT(sections, 0) : NULL,
                  *second = sections->len > 1 ? AT(sections, 1) : NULL;
    if (second && second->heading && !first->heading && !AT(first->rows, 0)->labels)
        return input_fail(
            input, second->heading->number, error,
            "'%.60s' is not a number; if it is a label, the values above it need one too",
            grid_field(&grid, second->heading, 0));
    titles_assign(arena, sections);
    ListContext context = list_context(sections);
    EACH (const Section, section, sections) {
        for (guint i = 0; i < 2; i++) {
            const Line *names = i ? section->units : section->heading;
            if (names && section->kind == SECTION_TABLE)
                line_usage_mark(usage, names->number, USED_AS_NAME);
        }
        if (!(summary_rows_fit(section)        ? summary_rows_read(section, error)
              : section->kind == SECTION_TABLE ? table_read(section, error)
                                               : list_read(section, context, error)))
            return false;
    }
    line_usage_report(usage, input);
    return settle_directions(input, sections, after, error);
}
