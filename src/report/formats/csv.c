/* One table. Its `record` column tells samples, measurements and comparisons apart. */
#include "report/formats/renderers.h"

#include "base/passwords.h"
#include "model/command_line.h"
#include "study/study_text.h"

#include <math.h>

static const char *const later_columns[] = {
    "variant",  "metric", "unit", "record", "value", "round",      "layout",  "sd", "n",
    "baseline", "ratio",  "low",  "high",   "p",     "p_adjusted", "verdict", NULL};

/* Their dots keep them apart from any parameter. They are empty in the rows of raw values. */
#define ORIGIN_COLUMNS                                                                          \
    "variant.commit,variant.dirty,variant.compiler,variant.flags,workload.run,workload.server," \
    "host.cpu,buildoff.command"
#define NO_ORIGIN ",,,,,,,"

/* Spreadsheets run what starts like a formula, unless a ' comes first. */
static void append_text(const char *text, GString *out)
{
    double number = 0;
    const char *start = text + strspn(text, " ");
    bool formula = *start && strchr("=+-@\t\r\n", *start) && !parse_decimal(text, &number),
         quoted = strpbrk(text, ",;\"\t\r\n");
    g_autofree char *masked = passwords_mask(text), *valid = g_utf8_make_valid(masked, -1);
    g_autoptr(GString) field = g_string_new(valid);
    g_string_replace(field, "\"", "\"\"", 0);
    g_string_append_printf(out, "%s%s%s%s,", quoted ? "\"" : "", formula ? "'" : "", field->str,
                           quoted ? "\"" : "");
}

static void append_numbers(const double *numbers, size_t count, GString *out)
{
    for (size_t i = 0; i < count; i++) {
        char text[G_ASCII_DTOSTR_BUF_SIZE];
        g_string_append_c(
            g_string_append(out, isfinite(numbers[i])
                                     ? g_ascii_formatd(text, sizeof text, "%.15g", numbers[i])
                                     : ""),
            ',');
    }
}

static char *row_start(const Analysis *analysis, const Strings *parameters, const CellData *cell,
                       const char *variant)
{
    GString *start = g_string_new(NULL);
    append_text(analysis->dataset->host, start);
    g_autofree char *subject = cell_subject(cell);
    append_text(subject, start);
    EACH (const char, name, parameters) {
        const Param *param = FIND(cell->params, name, name);
        append_text(param ? param->value : "", start);
    }
    append_text(variant, start);
    g_autofree char *metric = cell->service ? g_strconcat(cell->service, ":", cell->metric, NULL)
                                            : g_strdup(cell->metric);
    append_text(metric, start);
    append_text(cell->unit, start);
    return g_string_free(start, false);
}

static char *row_end(const Analysis *analysis, const StudyText *study, const CellData *cell,
                     const char *name)
{
    const Dataset *dataset = analysis->dataset;
    const VariantResult *variant = FIND(analysis->variants, name, name);
    const WorkloadText *workload = FIND(study->workloads, name, cell->workload);
    g_autofree char *command = command_line_text(dataset->command);
    const char *const texts[] = {variant->commit,
                                 !variant->commit ? NULL
                                 : variant->dirty ? "true"
                                                  : "false",
                                 variant->compiler,
                                 variant->flags,
                                 workload ? workload->run : NULL,
                                 workload ? workload->server.start : NULL,
                                 dataset->session ? dataset->session->machine.cpu : NULL,
                                 command};
    GString *end = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        append_text(texts[i] ? texts[i] : "", end);
    end->str[end->len - 1] = '\n';
    return g_string_free(end, false);
}

static void append_measurement(const char *start, const char *end, const CellData *cell,
                               const Measurement *measurement, GString *out)
{
    Summary summary = measurement->summary;
    g_string_append_printf(out, "%smeasurement,", start);
    append_numbers((double[]){summary.mean, NAN, NAN, summary.sd, (double)summary.n}, 5, out);
    g_string_append_printf(out, ",,,,,,,%s", end);
    for (guint i = 0; i < measurement->column->values->len; i++) {
        Row row = cell->rows ? ROW(cell, i) : (Row){.kind = ROUND_MEASURE};
        double value = VALUE(measurement->column, i);
        if (isnan(value))
            continue;
        g_string_append_c(
            g_string_append(g_string_append(out, start),
                            row.kind == ROUND_MEASURE ? "sample" : round_kind_names[row.kind]),
            ',');
        append_numbers((double[]){value, i + 1, cell->series ? row.layout : (double)NAN}, 3, out);
        g_string_append(out, ",,,,,,,,," NO_ORIGIN "\n");
    }
}

static void append_comparison(const char *start, const char *end, const Comparison *comparison,
                              GString *out)
{
    Ratio ratio = comparison->ratio;
    g_string_append_printf(out, "%s%s,", start,
                           comparison->cell->secondary ? "secondary" : "comparison");
    append_numbers((double[]){comparison->variant->level, NAN, NAN, NAN, comparison->paired.rounds},
                   5, out);
    append_text(comparison->baseline->name, out);
    append_numbers((double[]){ratio.ratio, ratio.low, ratio.high, ratio.p, comparison->p_adjusted},
                   5, out);
    g_string_append_printf(out, "%s,%s", verdict_names[comparison->verdict], end);
}

static void append_analysis(const Analysis *analysis, const Strings *parameters, GString *out)
{
    const Session *session = analysis->dataset->session;
    StudyText study = study_read_commands(analysis->arena, session ? session->study_text : NULL);
    g_autoptr(FindingList) findings = list_new();
    list_extend(findings, analysis->findings);
    list_extend(findings, analysis->secondary);
    EACH (const Finding, finding, findings) {
        EACH (const Comparison, comparison, finding->comparisons) {
            g_autofree char *start = row_start(analysis, parameters, finding->cell,
                                               comparison->variant->name),
                            *end =
                                row_end(analysis, &study, finding->cell, comparison->variant->name);
            append_comparison(start, end, comparison, out);
        }
    }
    EACH (const Finding, finding, analysis->findings) {
        EACH (const Measurement, measurement, finding->measurements) {
            g_autofree char *start =
                                row_start(analysis, parameters, finding->cell, measurement->name),
                            *end = row_end(analysis, &study, finding->cell, measurement->name);
            append_measurement(start, end, finding->cell, measurement, out);
        }
    }
}

void render_csv(const Report *report, GString *out)
{
    g_autoptr(Strings) parameters = strings_new();
    EACH (const Analysis, analysis, report->analyses)
        EACH (const Finding, finding, analysis->findings)
            EACH (const Param, param, finding->cell->params)
                strings_include(parameters, param->name);
    g_string_append(out, "host,workload,");
    EACH (const char, name, parameters) {
        bool taken = g_strv_contains(later_columns, name) || g_str_equal(name, "host") ||
                     g_str_equal(name, "workload");
        append_text(taken ? arena_printf(report->arena, "param_%s", name) : name, out);
    }
    for (const char *const *column = later_columns; *column; column++)
        g_string_append_printf(out, "%s,", *column);
    g_string_append(out, ORIGIN_COLUMNS "\n");
    EACH (const Analysis, analysis, report->analyses)
        append_analysis(analysis, parameters, out);
}
