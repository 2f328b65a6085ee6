#include "report/formats/renderers.h"

#include "analysis/curves.h"
#include "base/passwords.h"
#include "report/provenance.h"

#include <math.h>

static json_t *counts_to_json(int functions, int executed)
{
    return functions > 0 ? json_pack("{si si}", "functions", functions, "executed", executed)
                         : json_null();
}

static json_t *variant_to_json(const Analysis *analysis, const VariantResult *variant)
{
    return json_pack(
        "{so so ss so so so sb so so so so so so so so}", "name", json_text(variant->name), "host",
        json_text(analysis->dataset->host), "status", variant->error ? "failed" : "ok", "error",
        json_text(variant->error), "same_code_as",
        json_text(analysis_same_code_as(analysis, variant)), "text_bytes",
        isnan(variant->text_bytes) ? json_null() : json_integer((json_int_t)variant->text_bytes),
        "lto", variant->lto, "pgo", counts_to_json(variant->pgo_functions, variant->pgo_executed),
        "bolt", counts_to_json(variant->bolt_functions, variant->bolt_executed), "trained_on",
        json_strings(variant->trained_on), "compiler", json_text(variant->compiler), "flags",
        json_text(variant->flags), "commit", json_text(variant->commit), "dirty",
        variant->commit ? json_boolean(variant->dirty) : json_null(), "vars",
        json_table(variant->vars));
}

static json_t *cell_to_json(const Analysis *analysis, const CellData *cell)
{
    return json_pack("{so so so so so so so}", "host", json_text(analysis->dataset->host),
                     "workload", json_text(cell->workload), "params", params_to_json(cell->params),
                     "case", json_text(cell->case_name), "service", json_text(cell->service),
                     "metric", json_text(cell->metric), "unit", json_text(cell->unit));
}

static json_t *measurement_to_json(const Analysis *analysis, const CellData *cell,
                                   const Measurement *measurement)
{
    json_t *object = cell_to_json(analysis, cell);
    Summary summary = measurement->summary;
    json_object_update_new(object,
                           json_pack("{so so so so so sI}", "variant", json_text(measurement->name),
                                     "value", json_number(summary.mean), "sd",
                                     json_number(summary.sd), "min", json_number(summary.min),
                                     "max", json_number(summary.max), "n", (json_int_t)summary.n));
    return object;
}

static json_t *comparison_to_json(const Analysis *analysis, const Comparison *comparison)
{
    const CellData *cell = comparison->cell;
    json_t *object = cell_to_json(analysis, cell);
    const struct {
        const char *key;
        json_t *value;
    } members[] = {
        {"better", json_text(cell->higher_is_better ? "higher" : "lower")},
        {"baseline", json_text(comparison->baseline->name)},
        {"variant", json_text(comparison->variant->name)},
        {"baseline_value", json_number(comparison->baseline->level)},
        {"value", json_number(comparison->variant->level)},
        {"ratio", json_number(comparison->ratio.ratio)},
        {"low", json_number(comparison->ratio.low)},
        {"high", json_number(comparison->ratio.high)},
        {"confidence", json_number(CONFIDENCE)},
        {"p", json_number(comparison->ratio.p)},
        {"p_adjusted", json_number(comparison->p_adjusted)},
        {"n", json_integer(comparison->paired.rounds)},
        {"layouts", json_integer(comparison->paired.layouts)},
        {"layout_sd", json_number(comparison->luck.layout.between_sd)},
        {"starts",
         comparison->paired.starts ? json_integer(comparison->paired.starts) : json_null()},
        {"start_sd", json_number(comparison->luck.start.between_sd)},
        {"design", json_text(design_names[cell->design])},
        {"design_reason", json_text(cell->series ? cell->series->design_reason : NULL)},
        {"slice_seconds",
         json_number(cell->series && cell->design == DESIGN_LOCKSTEP ? cell->series->slice
                                                                     : (double)NAN)},
        {"trained", json_boolean(comparison->trained)},
        {"verdict", json_text(verdict_names[comparison->verdict])},
        {"uptime_seconds", json_number(comparison->uptime)},
        {"basis", json_text(cell->rows ? basis_names[comparison->earned.basis] : NULL)},
        {"doubt", json_text(doubt_names[comparison->earned.doubt])},
        {"seconds_to_settle", json_number(comparison->seconds_to_settle)},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++)
        json_set(object, members[i].key, members[i].value);
    return object;
}

static json_t *comparisons_to_json(const Analysis *analysis, const FindingList *findings)
{
    json_t *list = json_array();
    EACH (const Finding, finding, findings)
        EACH (const Comparison, comparison, finding->comparisons)
            json_append(list, comparison_to_json(analysis, comparison));
    return list;
}

static json_t *peaks_to_json(const Analysis *analysis)
{
    json_t *list = json_array();
    EACH (const Curve, curve, analysis->curves) {
        EACH (const VariantResult, variant, analysis->variants) {
            const Finding *peak = curve_peak(curve, variant->name);
            if (peak)
                json_append(list,
                            measurement_to_json(analysis, peak->cell,
                                                FIND(peak->measurements, name, variant->name)));
        }
    }
    return list;
}

static json_t *overalls_to_json(const Analysis *analysis)
{
    json_t *list = json_array();
    EACH (const Overall, overall, analysis->overalls)
        json_append(
            list, json_pack("{so so ss so so so si s{so so}}", "baseline",
                            json_text(overall->baseline), "variant", json_text(overall->variant),
                            "better", overall->higher_is_better ? "higher" : "lower", "ratio",
                            json_number(overall->mean.ratio), "low", json_number(overall->mean.low),
                            "high", json_number(overall->mean.high), "workloads", overall->count,
                            "worst", "workload", json_text(overall->worst->cell->workload), "ratio",
                            json_number(overall->worst->ratio.ratio)));
    return list;
}

static json_t *spending_to_json(Spending spending)
{
    json_t *seconds =
        json_pack("{so so so so}", "total", json_number(spending.total), "counted",
                  json_number(spending.counted), "checks", json_number(spending.checks),
                  "long_runs", json_number(spending.long_runs));
    for (Chore chore = 0; chore < CHORE_COUNT; chore++)
        json_set(seconds, chore_names[chore], json_number(spending.chores[chore]));
    return seconds;
}

static json_t *method_to_json(const Analysis *analysis)
{
    const Session *session = analysis->dataset->session;
    json_t *method =
        json_pack("{ss sf}", "buildoff", VERSION, "margin", analysis->dataset->settings.margin);
    if (!session)
        return method;
    const Series *first = session->series->len ? AT(session->series, 0) : NULL;
    json_object_update_new(
        method, json_pack("{so so so si sI}", "started", json_text(session->started), "cpu",
                          json_text(session->machine.cpu), "system",
                          json_text(session->machine.system), "cpus", session->machine.cpus, "seed",
                          (json_int_t)(first ? first->seed : session->settings.seed)));
    json_set(method, "seconds", spending_to_json(analysis->spending));
    return method;
}

json_t *notes_to_json(const NoteList *notes)
{
    json_t *list = json_array();
    EACH (const Note, note, notes)
        json_append(list, json_pack("{so so}", "kind", json_text(note->kind), "message",
                                    json_text(note->message)));
    return list;
}

static json_t *analysis_to_json(const Analysis *analysis)
{
    json_t *variants = json_array(), *measurements = json_array();
    EACH (const VariantResult, variant, analysis->variants)
        json_append(variants, variant_to_json(analysis, variant));
    EACH (const Finding, finding, analysis->findings)
        EACH (const Measurement, measurement, finding->measurements)
            json_append(measurements, measurement_to_json(analysis, finding->cell, measurement));

    return json_pack("{so so so so so so so so so so}", "command_to_settle",
                     json_text(analysis->settling.command), "baseline",
                     json_text(analysis->baseline), "variants", variants, "measurements",
                     measurements, "comparisons", comparisons_to_json(analysis, analysis->findings),
                     "secondary", comparisons_to_json(analysis, analysis->secondary), "peaks",
                     peaks_to_json(analysis), "overall", overalls_to_json(analysis), "notes",
                     notes_to_json(analysis->notes), "method", method_to_json(analysis));
}

void json_merge(json_t *root, json_t *part, const char *host)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (part, key, value) {
        json_t *earlier = json_object_get(root, key);
        for (size_t i = 0; host && i < json_array_size(value); i++)
            json_set(json_array_get(value, i), "host", json_text(host));
        if (!earlier)
            json_object_set(root, key, value);
        else
            json_array_extend(earlier, value);
    }
    json_decref(part);
}

static json_t *gate_to_json(const Report *report)
{
    const Gate *gate = report->gate;
    if (!gate)
        return json_null();
    json_t *offenders = json_array();
    EACH (const Offender, offender, gate->offenders)
        json_append(offenders, comparison_to_json(offender->analysis, offender->comparison));
    return json_pack("{ss sf so}", "status", gate_status_names[gate->status], "limit", gate->limit,
                     "offenders", offenders);
}

void render_json(const Report *report, GString *out)
{
    g_autoptr(json_t) root = json_object();
    if (report->analyses) {
        json_merge(root,
                   json_pack("{ss si so so}", "format", "buildoff-report", "version", 1, "answer",
                             json_text(report_answer(report)), "gate", gate_to_json(report)),
                   NULL);
        EACH (const Analysis, analysis, report->analyses)
            json_merge(root, analysis_to_json(analysis),
                       report->analyses->len > 1 ? analysis->dataset->host : NULL);
        const Dataset *first = report->analysis ? report->analysis->dataset : &(Dataset){0};
        json_merge(root,
                   provenance_to_json(report->arena, first->session, first->command,
                                      report_workloads(report)),
                   NULL);
        json_merge(root,
                   json_pack("{sn s[] s[] s[] s[]}", "baseline", "variants", "measurements",
                             "comparisons", "secondary"),
                   NULL);
    }
    json_merge(root, json_incref(report->data), NULL);
    passwords_mask_json(root);
    json_append_to(out, root, JSON_INDENT(2));
}
