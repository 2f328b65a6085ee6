/* What an explanation says of the code itself. */
#include "report/explanation_parts.h"

#include "base/text.h"

enum { MOST_ROWS = 10, DIFF_CONTEXT = 3, SHORT_DIFF = 120 };

static void add_size_row(Report *report, Block *table, const char *name, uint64_t before,
                         uint64_t after)
{
    table_start_row(report, table);
    table_add(report, table, TONE_PLAIN, "%s", name);
    table_add(report, table, TONE_PLAIN, "%" G_GUINT64_FORMAT, before);
    table_add(report, table, TONE_PLAIN, "%" G_GUINT64_FORMAT, after);
    table_add(report, table, TONE_PLAIN, "%+" G_GINT64_FORMAT, (int64_t)(after - before));
}

static uint64_t size_at(const FunctionChange *change, int side, size_t offset)
{
    return *(const uint64_t *)(const void *)((const char *)change->sides[side] + offset);
}

static int64_t growth(const FunctionChange *change, size_t offset)
{
    return ABS((int64_t)(size_at(change, AFTER, offset) - size_at(change, BEFORE, offset)));
}

static int by_growth(const void *a, const void *b, void *offset)
{
    int64_t left = growth(*(FunctionChange *const *)a, *(size_t *)offset),
            right = growth(*(FunctionChange *const *)b, *(size_t *)offset);
    return (left < right) - (left > right);
}

/* `offset` picks one of the sizes in Facts. */
static void add_largest(Report *report, const Explanation *explanation, const char *corner,
                        size_t offset)
{
    g_autoptr(FunctionChangeList) sorted = list_new();
    list_extend(sorted, explanation->functions);
    list_sort_with(sorted, by_growth, &offset);
    Block *table = NULL;
    for (guint i = 0; i < MIN(sorted->len, MOST_ROWS) && growth(AT(sorted, i), offset); i++) {
        table = table ? table : start_pair_table(report, explanation, corner);
        add_size_row(report, table, function_label(report, explanation, AT(sorted, i)),
                     size_at(AT(sorted, i), BEFORE, offset), size_at(AT(sorted, i), AFTER, offset));
    }
}

static void add_inlining(Report *report, const Explanation *explanation, bool now_inlined)
{
    Block *table = NULL;
    EACH (const InliningChange, change, explanation->inlining) {
        if (change->now_inlined != now_inlined || (table && table->rows->len > MOST_ROWS))
            continue;
        table = table
                    ? table
                    : report_start_table(
                          report, now_inlined ? "now inlined, hottest first" : "no longer inlined",
                          "in", NULL);
        table_start_row(report, table);
        table_add(report, table, TONE_PLAIN, "%s", change->callee->function->name);
        table_add(report, table, TONE_PLAIN, "%s", change->caller->function->name);
    }
}

void add_code_changes(Report *report, const Explanation *explanation)
{
    report_add(report, BLOCK_HEADING, "What changed in the code, in bytes");
    Block *table = start_pair_table(report, explanation, "section");
    EACH (const SectionChange, section, explanation->sections)
        if (g_regex_match_simple("^\\.(text|rodata|data|bss|eh_frame$|plt$)", section->name,
                                 G_REGEX_RAW, 0) &&
            (section->bytes[BEFORE] != section->bytes[AFTER] ||
             g_str_equal(section->name, ".text")))
            add_size_row(report, table, section->name, section->bytes[BEFORE],
                         section->bytes[AFTER]);
    const WorkingSet *sets = explanation->working_set;
    add_size_row(report, table, "hot working set", sets[BEFORE].bytes, sets[AFTER].bytes);
    add_size_row(report, table, "its number of pages", sets[BEFORE].pages, sets[AFTER].pages);
    add_largest(report, explanation, "function, with what it inlines",
                offsetof(Facts, symbol_bytes));
    add_largest(report, explanation, "cold part of", offsetof(Facts, cold_bytes));
    add_inlining(report, explanation, true);
    add_inlining(report, explanation, false);
}

static bool same_place(const CallSite *site, const CallSite *other)
{
    return site->line == other->line && !g_strcmp0(site->file, other->file) &&
           g_str_equal(site->caller, other->caller);
}

typedef struct {
    const char *name;
    int counts[SIDES][PLACED_UNKNOWN + 1], total;
} CallForm;
DEFINE_LIST(CallFormList, CallForm)

static int by_total(const void *a, const void *b)
{
    return (*(CallForm *const *)b)->total - (*(CallForm *const *)a)->total;
}

/* Lines that start alike, up to the first argument, as log(ERROR, ...) and log(DEBUG, ...) do. */
static void add_call_forms(Report *report, const Explanation *explanation)
{
    enum { MOST_FORMS = 10, LEAST_ALIKE = 10 };
    CallFormList *forms = arena_list(report->arena);
    EACH (const CallSite, site, explanation->call_sites) {
        g_autofree char *start = regex_first("^(\\w+ ?\\(\\w+)", site->source ? site->source : "");
        CallForm *form = start ? FIND(forms, name, start) : NULL;
        if (start && !form) {
            list_add(forms, form = arena_make(report->arena, CallForm));
            form->name = arena_text(report->arena, start);
        }
        if (form) {
            form->counts[site->side][site->placement]++;
            form->total++;
        }
    }
    list_sort(forms, by_total);
    Block *table = NULL;
    EACH (const CallForm, form, forms) {
        if (form_index == MOST_FORMS || form->total < LEAST_ALIKE)
            break;
        if (!table) {
            report_add(report, BLOCK_HEADING, "Common call sites: hot / cold / unknown");
            table = report_start_table(report, "line starts with", NULL);
            for (int side = 0; side < SIDES; side++)
                table_add_heading(report, table, explanation->names[side], ALIGN_RIGHT);
        }
        table_start_row(report, table);
        table_add(report, table, TONE_PLAIN, "%s", form->name);
        for (int side = 0; side < SIDES; side++)
            table_add(report, table, TONE_PLAIN, "%d / %d / %d", form->counts[side][PLACED_HOT],
                      form->counts[side][PLACED_COLD], form->counts[side][PLACED_UNKNOWN]);
    }
}

/* One entry for each line of the source, with its copies in each build. */
void add_call_sites(Report *report, const Explanation *explanation)
{
    const CallSiteList *sites = explanation->call_sites;
    add_call_forms(report, explanation);
    report_add(report, BLOCK_HEADING, "Call sites: in %s, then in %s", explanation->names[BEFORE],
               explanation->names[AFTER]);
    g_autoptr(GString) text = g_string_new(sites->len ? "" : "  none\n");
    for (guint first = 0, end; first < sites->len; first = end) {
        const CallSite *site = AT(sites, first);
        g_autoptr(Strings) before = strings_new(), after = strings_new();
        for (end = first; end < sites->len && same_place(site, AT(sites, end)); end++) {
            const CallSite *copy = AT(sites, end);
            strings_include(copy->side == BEFORE ? before : after,
                            arena_printf(report->arena, "%s%s", placement_names[copy->placement],
                                         copy->inlined ? " (inlined)" : ""));
        }
        g_autofree char *was = strings_join(before, "+"), *is = strings_join(after, "+");
        g_string_append_printf(text, "  %-7s %-7s %s in %s\n", *was ? was : "absent",
                               *is ? is : "absent",
                               report_place(report, site->file, site->line, true), site->caller);
        if (site->source)
            g_string_append_printf(text, "%20s%.58s\n", "", site->source);
    }
    report_add(report, BLOCK_CODE, "%s", text->str);
}

static bool is_notable(const GArray *diff, guint index)
{
    for (guint i = index > DIFF_CONTEXT ? index - DIFF_CONTEXT : 0;
         i < MIN(diff->len, index + DIFF_CONTEXT + 1); i++) {
        const DiffLine *line = &g_array_index(diff, DiffLine, i);
        if (line->mark != ' ' || fmax(line->share[BEFORE], line->share[AFTER]) >= NOTABLE_SHARE)
            return true;
    }
    return diff->len <= SHORT_DIFF;
}

void add_diff(Report *report, const Explanation *explanation)
{
    report_add(report, BLOCK_HEADING, "%s: - is %s, + is %s", explanation->diff_name,
               explanation->names[BEFORE], explanation->names[AFTER]);
    report_add(report, BLOCK_TEXT,
               "The margin has the cost in each build, in percent of the baseline's total.");
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < explanation->diff->len; i++) {
        const DiffLine *line = &g_array_index(explanation->diff, DiffLine, i);
        if (!is_notable(explanation->diff, i)) {
            g_string_append(text,
                            g_str_has_suffix(text->str, "...\n") ? "" : "                ...\n");
            continue;
        }
        for (int side = 0; side < SIDES; side++)
            g_string_append_printf(text, "%7s",
                                   line->share[side] >= 5e-5 ? arena_printf(report->arena, "%.2f",
                                                                            100 * line->share[side])
                                                             : "");
        g_string_append_printf(text, " %c %s\n", line->mark, line->text);
    }
    report_add(report, BLOCK_CODE, "%s", text->str);
}
