#include "import/titles.h"

#include "import/headings.h"

enum { DEEPEST = 4 };

const char *titles_join(Arena *arena, const char *first, const char *second)
{
    return arena_join(arena, first, " ", second);
}

static const char *text_of(Arena *arena, const Grid *grid, const Line *line)
{
    g_autofree char *text = grid_join(grid, line, 0, line->count);
    size_t start = strspn(text, "=*_ "), end = strlen(text);
    while (end > start && strchr("=*_: ", text[end - 1]))
        end--;
    line_usage_mark(grid->usage, line->number, USED_AS_NAME);
    return arena_take_text(arena, g_strndup(text + start, end - start));
}

/* Prose stands in where there is no label, since it too parts one test from the next. */
static Strings *find_labels(Arena *arena, const Section *section)
{
    static GRegex *only_direction;
    Strings *labels = arena_list(arena);
    const Line *prose = NULL, *own = section->kind == SECTION_ROWS ? NULL : section->heading;
    EACH (const Line, line, section->text) {
        g_autofree char *text = grid_join(section->grid, line, 0, line->count);
        if (line == own || text_matches(&only_direction, "^\\W*\\w+ is better\\W*$", text))
            continue;
        if (is_label(section->grid, line))
            list_add(labels, text_of(arena, section->grid, line));
        prose = line;
    }
    if (prose && !labels->len)
        list_add(labels, arena_take_text(arena, grid_join(section->grid, prose, 0, prose->count)));
    if (own && section->kind == SECTION_BLOCK)
        list_add(labels, text_of(arena, section->grid, own));
    list_remove_first(labels, labels->len - MIN(labels->len, DEEPEST));
    return labels;
}

/* Nothing shows how deep a label lies, so those of a section take the place of as many over the one
 * before it. */
static void find_path(Arena *arena, Section *section, const Section *before)
{
    section->path = find_labels(arena, section);
    for (guint i = 0;
         before && before->kind == section->kind && section->path->len < before->path->len; i++)
        list_insert(section->path, section->inherited++, AT(before->path, i));
}

static bool names_setting(const char *label)
{
    g_auto(GStrv) words = g_strsplit_set(label, " :=", -1);
    for (char **word = words; *word; word++)
        if (**word && is_parameter_name(*word) && strpbrk(label, G_CSET_DIGITS))
            return true;
    return is_measure_name(label);
}

/* The level, counted from the innermost, at which the sections of a kind have a usual variant's
 * name; or -1. */
static int usual_level(const SectionList *sections, SectionKind kind)
{
    EACH (const Section, section, sections)
        for (guint level = 0; section->kind == kind && level < section->path->len; level++)
            if (is_usual_variant_name(AT(section->path, section->path->len - 1 - level)))
                return (int)level;
    return -1;
}

static const char *find_variant(const Section *section, int usual)
{
    const Strings *path = section->path;
    for (guint i = path->len; i-- > 0;)
        if (is_usual_variant_name(AT(path, i)))
            return AT(path, i);
    if (usual >= 0 && (guint)usual < path->len)
        return AT(path, path->len - 1 - (guint)usual);
    for (guint i = path->len; section->kind == SECTION_BLOCK && i-- > 0;)
        if (!names_setting(AT(path, i)) && !strchr(AT(path, i), ' ') && i + 1 < path->len)
            return AT(path, i);
        else if (!names_setting(AT(path, i)))
            break;
    return section->kind == SECTION_BLOCK && path->len ? AT(path, path->len - 1) : NULL;
}

/* The innermost `depth` labels beside its variant's. */
static const char *title_at(Arena *arena, const Section *section, guint depth)
{
    const char *title = NULL;
    for (guint i = section->path->len; depth && i-- > 0;) {
        if (AT(section->path, i) == section->variant)
            continue;
        title = arena_join(arena, AT(section->path, i), " / ", title);
        depth--;
    }
    return title;
}

/* The variant that a section holds, or "" if it has several. */
static const char *only_variant(const Section *section)
{
    if (section->variant || section->kind != SECTION_ROWS)
        return section->variant ? section->variant : "";
    const RowLabel *only = NULL;
    EACH (const Line, row, section->rows) {
        if (row->label && only && row->label != only)
            return "";
        only = only ? only : row->label;
    }
    return only ? only->text : "";
}

/* Whether that many labels keep apart what the whole paths do. With none, all of the variants are
 * compared with each other, which is wrong where two titles each have several. */
static bool is_deep_enough(const SectionList *sections, guint depth)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GHashTable) paths = table_new(), variants = table_new(), crowded = table_new();
    EACH (const Section, section, sections) {
        const char *variant = only_variant(section),
                   *whole = titles_join(arena, "", title_at(arena, section, DEEPEST)),
                   *key = titles_join(arena, variant, title_at(arena, section, depth)),
                   *other_path = g_hash_table_lookup(paths, key),
                   *other_variant = g_hash_table_lookup(variants, whole);
        if (!*variant || (other_variant && !g_str_equal(other_variant, variant)))
            table_set(crowded, whole, "");
        if ((other_path && !g_str_equal(other_path, whole)) ||
            (!depth && g_hash_table_size(crowded) > 1))
            return false;
        table_set(paths, key, whole);
        table_set(variants, whole, variant);
    }
    return true;
}

void titles_assign(Arena *arena, const SectionList *sections)
{
    EACH (Section, section, sections)
        find_path(arena, section, section_index ? AT(sections, section_index - 1) : NULL);
    const int usual[] = {usual_level(sections, SECTION_TABLE), usual_level(sections, SECTION_ROWS),
                         usual_level(sections, SECTION_BLOCK)};
    EACH (Section, section, sections)
        section->variant = sections->len > 1 || section->kind == SECTION_BLOCK
                               ? find_variant(section, usual[section->kind])
                               : NULL;
    guint depth = 0;
    while (depth < DEEPEST && sections->len > 1 && !is_deep_enough(sections, depth))
        depth++;
    EACH (Section, section, sections)
        section->title = title_at(arena, section, depth);
}
