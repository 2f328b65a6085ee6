#include "layout/script.h"

#include "stats/order.h"

/* Gaps cover every place in a cache line, and the first covers every place in a page. */
enum { STEP = 16, CACHE_LINE = 64, PAGE = 4096, BYTES_PER_GAP = 1024 };

static const char *const temperatures[] = {".text.unlikely", ".text.exit",   ".text.startup",
                                           ".text.hot",      ".text.sorted", NULL};

int layout_first_gap(GRand *random)
{
    return STEP * g_rand_int_range(random, 0, PAGE / STEP);
}

int layout_gap(GRand *random)
{
    return STEP * g_rand_int_range(random, 0, CACHE_LINE / STEP);
}

static int temperature_of(const InputSection *section)
{
    int index = 0;
    while (temperatures[index] && !g_str_has_prefix(section->name, temperatures[index]))
        index++;
    return index;
}

static char *pattern_of(const InputSection *section)
{
    return g_strdup_printf("\"%s%s%s\"(\"%s\")", section->input->file,
                           section->input->member ? ":" : "",
                           section->input->member ? section->input->member : "", section->name);
}

/* GNU ld gets a wildcard. For an exact name it searches all inputs again at every comparison, and
 * loads a member of a thin archive a second time. */
static char *script_pattern_of(const LinkMap *map, const InputSection *section)
{
    if (section->input->member || !map->by_gnu_ld)
        return pattern_of(section);
    int last = (int)strlen(section->input->file) - 1;
    g_autofree char *start =
        g_strdelimit(g_strndup(section->input->file, (size_t)last), "[*\\:", '?');
    return g_strdup_printf("\"%s[%c]\"(\"%s\")", start, section->input->file[last], section->name);
}

static InputSectionList *project_sections(const LinkMap *map)
{
    InputSectionList *sections = list_new();
    EACH (InputSection, section, map->sections)
        if (!section->input->of_system)
            list_add(sections, section);
    return sections;
}

static bool starts_object(const InputSectionList *sections, guint index)
{
    const InputSection *section = AT(sections, index),
                       *before = index ? AT(sections, index - 1) : NULL;
    return !before || before->input != section->input ||
           temperature_of(before) != temperature_of(section);
}

/* The index of the first section of each object, in the order that they are to be placed. */
static GArray *order_objects(const InputSectionList *sections, GRand *random, bool keep_order)
{
    GArray *starts = g_array_new(false, false, sizeof(int));
    for (guint i = 0; i < sections->len; i++)
        if (starts_object(sections, i))
            g_array_append_val(starts, i);
    for (guint first = 0, end; !keep_order && first < starts->len; first = end) {
        int *run = &g_array_index(starts, int, first),
            temperature = temperature_of(AT(sections, *run));
        for (end = first;
             end < starts->len && temperature_of(AT(sections, run[end - first])) == temperature;)
            end++;
        shuffle(random, run, (int)(end - first));
    }
    return starts;
}

char *layout_script(const LinkMap *map, GRand *random, bool keep_order)
{
    g_autoptr(InputSectionList) sections = project_sections(map);
    g_autoptr(GArray) starts = order_objects(sections, random, keep_order);
    GString *script = g_string_new(NULL);
    g_string_printf(script, "SECTIONS {\n  .text.layout : {\n    . += %d;\n",
                    layout_first_gap(random));
    for (guint object = 0; object < starts->len; object++) {
        guint first = (guint)g_array_index(starts, int, object);
        for (guint i = first; i < sections->len && (i == first || !starts_object(sections, i));
             i++) {
            const InputSection *section = AT(sections, i);
            /* Small sections seldom get a gap, so that dense code stays dense. */
            bool spaced = (uint64_t)g_rand_int_range(random, 0, BYTES_PER_GAP) <
                          section->size * (i == first ? 8 : 1);
            g_autofree char *pattern = script_pattern_of(map, section);
            g_string_append_printf(script, "    . += %d; %s\n", spaced ? layout_gap(random) : 0,
                                   pattern);
        }
    }
    return g_string_free(g_string_append(script, "  }\n} INSERT BEFORE .text;\n"), false);
}

static GHashTable *by_pattern(const LinkMap *map)
{
    GHashTable *placed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    EACH (InputSection, section, map->sections)
        g_hash_table_insert(placed, pattern_of(section), section);
    return placed;
}

double layout_moved_share(const LinkMap *plain, const LinkMap *one, const LinkMap *other)
{
    g_autoptr(GHashTable) before = by_pattern(one), after = by_pattern(other);
    g_autoptr(InputSectionList) sections = project_sections(plain);
    double bytes[2] = {0}, moved[2] = {0};
    EACH (const InputSection, section, sections) {
        g_autofree char *pattern = pattern_of(section);
        const InputSection *was = g_hash_table_lookup(before, pattern),
                           *now = g_hash_table_lookup(after, pattern);
        bool hot = g_str_has_prefix(section->name, ".text.hot");
        bytes[hot] += (double)section->size;
        moved[hot] += was && now && now->address != was->address ? (double)section->size : 0;
    }
    return bytes[1] > 0 ? moved[1] / bytes[1] : bytes[0] > 0 ? moved[0] / bytes[0] : 0;
}
