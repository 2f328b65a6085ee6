#include "report/report.h"

#include "base/text.h"

#include <math.h>

static Block *add_block(Report *report, BlockKind kind)
{
    Block *block = arena_make(report->arena, Block);
    block->kind = kind;
    list_add(report->blocks, block);
    return block;
}

static const char *printable(Report *report, bool one_line, const char *format, va_list arguments)
    G_GNUC_PRINTF(3, 0);

static const char *printable(Report *report, bool one_line, const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    return arena_take_text(report->arena,
                           text_printable(one_line ? g_strdelimit(text, "\n", ' ') : text, -1));
}

Block *report_add(Report *report, BlockKind kind, const char *format, ...)
{
    Block *block = add_block(report, kind);
    va_list arguments;
    va_start(arguments, format);
    block->text = printable(report, kind != BLOCK_NOTE && !block_is_code(block), format, arguments);
    va_end(arguments);
    return block;
}

bool block_is_code(const Block *block)
{
    return block->kind == BLOCK_CODE || block->kind == BLOCK_LISTING ||
           block->kind == BLOCK_COMMAND;
}

Report *report_new(Arena *arena)
{
    Report *report = arena_make(arena, Report);
    *report = (Report){.arena = arena, .blocks = arena_list(arena)};
    return report;
}

static void release_json(void *data)
{
    json_decref(data);
}

void report_set_data(Report *report, json_t *data)
{
    report->data = arena_keep(report->arena, data, release_json);
}

void report_add_notes(Report *report, const NoteList *notes)
{
    if (notes->len)
        report_add(report, BLOCK_HEADING, "Notes");
    EACH (const Note, note, notes)
        report_add(report, BLOCK_NOTE, "%s", note->message);
}

Block *report_add_table(Report *report)
{
    Block *table = add_block(report, BLOCK_TABLE);
    table->rows = arena_list(report->arena);
    table_start_row(report, table);
    return table;
}

Block *report_start_table(Report *report, const char *heading, ...)
{
    Block *table = report_add_table(report);
    va_list arguments;
    va_start(arguments, heading);
    for (const char *text = heading; text; text = va_arg(arguments, const char *))
        table_add_heading(report, table, text + (*text == '>'),
                          *text == '>' ? ALIGN_RIGHT : ALIGN_LEFT);
    va_end(arguments);
    return table;
}

void table_start_row(Report *report, Block *table)
{
    list_add(table->rows, arena_list(report->arena));
}

void table_add(Report *report, Block *table, Tone tone, const char *format, ...)
{
    Item *item = arena_make(report->arena, Item);
    va_list arguments;
    va_start(arguments, format);
    *item = (Item){printable(report, true, format, arguments), tone, ALIGN_LEFT, false};
    va_end(arguments);
    list_add(AT(table->rows, table->rows->len - 1), item);
}

void table_add_heading(Report *report, Block *table, const char *text, Align align)
{
    table_add(report, table, TONE_FAINT, "%s", text);
    const ItemList *headings = AT(table->rows, 0);
    AT(headings, headings->len - 1)->align = align;
}

const char *report_answer(const Report *report)
{
    const char *answer = NULL;
    EACH (const Block, block, report->blocks)
        answer = block->kind == BLOCK_ANSWER ? block->text : answer;
    return answer;
}

const char *report_name(const Report *report, const char *variant)
{
    for (guint i = 0; report->short_names && i < report->analysis->variants->len; i++)
        if (g_str_equal(AT(report->analysis->variants, i)->name, variant))
            return arena_printf(report->arena, "[%u]", i + 1);
    return variant;
}

const char *metric_verdict_word(const char *unit, bool higher_is_better, Verdict verdict)
{
    static const char *const speed_words[] = {"unclear", "same", "faster", "slower"};
    g_autofree char *numerator = g_strndup(unit, strcspn(unit, "/"));
    bool speed = higher_is_better ? unit_is_rate(unit) : unit_seconds(numerator) > 0;
    return (speed ? speed_words : verdict_names)[verdict];
}

const char *verdict_word(const Comparison *comparison)
{
    return metric_verdict_word(comparison->cell->unit, comparison->cell->higher_is_better,
                               comparison->verdict);
}

Tone verdict_tone(Verdict verdict)
{
    return verdict == VERDICT_BETTER ? TONE_GOOD : verdict == VERDICT_WORSE ? TONE_BAD : TONE_PLAIN;
}

Label format_interval(Ratio ratio)
{
    Label label = {""};
    if (isfinite(ratio.low) && isfinite(ratio.high))
        g_snprintf(label.text, sizeof label.text, "%s to %s", format_change(ratio.low).text,
                   format_change(ratio.high).text);
    return label;
}

char *describe_metric(const CellData *cell)
{
    return g_strdelimit(g_strdup_printf("%s, %s is better", cell->metric,
                                        cell->higher_is_better ? "higher" : "lower"),
                        "_", ' ');
}

json_t *ratio_to_json(Ratio ratio)
{
    return json_pack("{so so so}", "ratio", json_number(ratio.ratio), "low", json_number(ratio.low),
                     "high", json_number(ratio.high));
}
