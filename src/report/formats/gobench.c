/* Go's benchmark format. `benchstat -col /variant` compares the variants. */
#include "report/formats/renderers.h"

#include "base/passwords.h"
#include "base/text.h"
#include "model/command_line.h"
#include "report/provenance.h"
#include "study/study_text.h"

#include <math.h>

/* Spaces end a name, slashes part it, and -N at its end would be a count of threads. */
static void append_part(const char *text, GString *out)
{
    g_autofree char *masked = passwords_mask(text);
    for (const char *c = masked; *c; c++) {
        bool before_count = *c == '-' && c[1] && !c[1 + strspn(c + 1, G_CSET_DIGITS)];
        if (before_count || strchr("/%", *c) || !g_ascii_isgraph(*c))
            g_string_append_printf(out, "%%%02X", (unsigned char)*c);
        else
            g_string_append_c(out, *c);
    }
}

static char *name_of(const CellData *cell, const char *variant)
{
    GString *name = g_string_new("Benchmark");
    append_part(cell->workload, name);
    name->str[strlen("Benchmark")] = g_ascii_toupper(name->str[strlen("Benchmark")]);
    if (cell->case_name && cell->series)
        append_part(cell->case_name, g_string_append(name, "/case="));
    if (cell->further)
        append_part(cell->metric, g_string_append(name, "/metric="));
    EACH (const Param, param, cell->params) {
        append_part(param->name, g_string_append_c(name, '/'));
        append_part(param->value, g_string_append_c(name, '='));
    }
    append_part(variant, g_string_append(name, "/variant="));
    return g_string_free(name, false);
}

static void append_finding(const Finding *finding, GHashTable *declared, GString *out)
{
    const CellData *cell = finding->cell;
    double seconds = unit_seconds(cell->unit), scale = seconds > 0 ? seconds * 1e9 : 1;
    g_autofree char *unit = g_strdelimit(text_printable(seconds > 0   ? "ns/op"
                                                        : *cell->unit ? cell->unit
                                                                      : cell->metric,
                                                        -1),
                                         " \n", '-');
    if (g_hash_table_insert(declared, g_strdup(unit), NULL))
        g_string_append_printf(out, "Unit %s better=%s\n", unit,
                               cell->higher_is_better ? "higher" : "lower");
    EACH (const Measurement, measurement, finding->measurements) {
        g_autofree char *name = name_of(cell, measurement->name);
        const Column *column = measurement->column;
        for (guint i = 0; i < MAX(column->values->len, 1); i++) {
            double value = column->count ? column->mean : VALUE(column, i);
            if (!isnan(value) && (!cell->rows || ROW(cell, i).kind == ROUND_MEASURE))
                g_string_append_printf(out, "%s 1 %.12g %s\n", name, value * scale, unit);
        }
    }
}

static void append_setting(const char *key, const char *value, GString *out)
{
    g_autofree char *text = g_strdelimit(text_printable(value, -1), "\n", ' ');
    if (*text)
        g_string_append_printf(out, "%s: %s\n", key, text);
}

/* These are the same for every result, or benchstat would not compare the variants. */
static void append_provenance(const Report *report, const Analysis *analysis, GString *out)
{
    Arena *arena = report->arena;
    const Session *session = analysis->dataset->session;
    if (!session)
        return;
    g_autofree char *repeat = command_line_text(analysis->dataset->command);
    append_setting("repeat", repeat ? repeat : "", out);
    const char *variants = NULL, *commands = NULL;
    EACH (const VariantResult, variant, analysis->variants)
        if (variant->compiler)
            variants = arena_join(arena, variants, "; ",
                                  arena_printf(arena, "%s (%s, %s%s%s)", variant->name,
                                               describe_source(arena, variant), variant->compiler,
                                               variant->flags && *variant->flags ? ", " : "",
                                               variant->flags ? variant->flags : ""));
    const Strings *names = report_workloads(report);
    const WorkloadTextList *workloads = study_read_commands(arena, session->study_text).workloads;
    EACH (const WorkloadText, workload, workloads)
        if (workload->run && strings_have(names, workload->name))
            commands =
                arena_join(arena, commands, "; ",
                           arena_printf(arena, "%s (%s)", workload->name,
                                        arena_join(arena, workload->run, ", against the server ",
                                                   workload->server.start)));
    append_setting("builds", variants ? variants : "", out);
    append_setting("commands", commands ? commands : "", out);
}

void render_gobench(const Report *report, GString *out)
{
    g_autoptr(GHashTable) declared = table_new();
    append_setting("buildoff", VERSION, out);
    EACH (const Analysis, analysis, report->analyses) {
        const Dataset *dataset = analysis->dataset;
        append_setting("host", report->analyses->len > 1 ? dataset->host : "", out);
        append_setting("cpu", dataset->session ? dataset->session->machine.cpu : "", out);
        append_provenance(report, analysis, out);
        EACH (const Finding, finding, analysis->findings)
            append_finding(finding, declared, out);
    }
}
