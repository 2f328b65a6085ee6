/* Bencher's format. The value is the level that the tables show, with its 95% interval. */
#include "base/passwords.h"
#include "report/formats/renderers.h"

#include <math.h>

static json_t *measure_to_json(const CellData *cell, const Measurement *measurement)
{
    g_autofree char *time_unit =
        g_strndup(cell->unit, g_str_has_suffix(cell->unit, "/op") ? strlen(cell->unit) - 3
                                                                  : strlen(cell->unit));
    double seconds = unit_seconds(time_unit), scale = seconds > 0 ? seconds * 1e9 : 1;
    json_t *values = json_pack("{so}", "value", json_number(measurement->level * scale)),
           *measure = json_object();
    if (isfinite(measurement->high)) {
        json_set(values, "lower_value", json_number(measurement->low * scale));
        json_set(values, "upper_value", json_number(measurement->high * scale));
    }
    json_set(measure,
             seconds > 0              ? "latency"
             : cell->higher_is_better ? "throughput"
                                      : cell->metric,
             values);
    return measure;
}

void render_bmf(const Report *report, GString *out)
{
    g_autoptr(json_t) root = json_object();
    bool several = report->analyses->len > 1;
    EACH (const Analysis, analysis, report->analyses)
        EACH (const Finding, finding, analysis->findings)
            EACH (const Measurement, measurement, finding->measurements)
                json_set(root,
                         arena_take_text(
                             report->arena,
                             passwords_mask(arena_printf(
                                 report->arena, "%s%s%s/%s", several ? analysis->dataset->host : "",
                                 several ? "/" : "", finding->cell->label, measurement->name))),
                         measure_to_json(finding->cell, measurement));
    json_append_to(out, root, JSON_INDENT(2));
}
