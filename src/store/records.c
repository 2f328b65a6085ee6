#include "store/records.h"

#include <math.h>

static const char *text_or(Arena *arena, const json_t *record, const char *key,
                           const char *fallback)
{
    return arena_take_text(arena, json_dup_text(record, key, fallback));
}

static double number_or(const json_t *record, const char *key, double fallback)
{
    double number = json_get_number(record, key);
    return number >= 0 && number < 1e15 ? number : fallback;
}

static uint32_t seed_of(const json_t *record)
{
    double seed = json_get_number(record, "seed");
    return seed >= 0 && seed <= UINT32_MAX ? (uint32_t)seed : 0;
}

json_t *session_to_record(const Session *session)
{
    const Machine *machine = &session->machine;
    const Settings *settings = &session->settings;
    g_autoptr(Strings) names = TEXTS_OF(session->variants, name);
    json_t *record = json_pack(
        "{ss ss ss ss so so so s{so so so si} s{si si sf sf sf ss sI} so so}", "record", "session",
        "id", session->id, "buildoff", session->version, "started", session->started, "study_name",
        json_text(session->study_name), "study", json_text(session->study_text), "study_digest",
        json_text(session->study_digest), "machine", "host", json_text(machine->host), "cpu",
        json_text(machine->cpu), "system", json_text(machine->system), "cpus", machine->cpus,
        "measure", "rounds", settings->rounds, "layouts", settings->layouts, "precision",
        settings->precision, "margin", settings->margin, "budget", settings->budget, "design",
        design_names[settings->design], "seed", (json_int_t)settings->seed, "variants",
        json_strings(names), "command", json_strings(session->command));
    json_set(record, "study_place", json_text(session->study_place));
    if (session->installed)
        json_set(record, "installed", json_true());
    return record;
}

void session_from_record(Arena *arena, json_t *record, Session *session)
{
    const json_t *machine = json_object_get(record, "machine"),
                 *measure = json_object_get(record, "measure");
    session->id = text_or(arena, record, "id", NULL);
    session->version = text_or(arena, record, "buildoff", "");
    session->started = text_or(arena, record, "started", "");
    session->study_name = text_or(arena, record, "study_name", NULL);
    session->study_place = text_or(arena, record, "study_place", NULL);
    session->study_text = text_or(arena, record, "study", NULL);
    session->study_digest = text_or(arena, record, "study_digest", NULL);
    session->command = arena_take_list(arena, json_get_strings(record, "command"));
    session->origin = text_or(arena, record, "origin", NULL);
    session->installed = json_get_bool(record, "installed");
    session->machine =
        (Machine){text_or(arena, machine, "host", ""), text_or(arena, machine, "cpu", ""),
                  text_or(arena, machine, "system", ""), json_get_int(machine, "cpus", 0)};
    Settings *settings = &session->settings;
    settings->rounds = json_get_int(measure, "rounds", AUTOMATIC);
    settings->layouts = json_get_int(measure, "layouts", AUTOMATIC);
    settings->precision = number_or(measure, "precision", settings->precision);
    settings->margin = number_or(measure, "margin", settings->margin);
    settings->budget = number_or(measure, "budget", 0);
    settings->design = (Design)MAX(0, index_of(design_names, json_get_text(measure, "design")));
    settings->seed = seed_of(measure);
    g_autoptr(Strings) names = json_get_strings(record, "variants");
    EACH (const char, name, names)
        list_add(session->variants, variant_result_new(arena, name));
}

json_t *variant_to_record(const VariantResult *variant)
{
    return json_pack(
        "{ss sb so so so so so so so sb so so so sb si si si si so so so so}", "record", "variant",
        "spared", variant->spared, "name", json_text(variant->name), "against",
        json_text(variant->against), "error", json_text(variant->error), "compiler",
        json_text(variant->compiler), "flags", json_text(variant->flags), "source",
        json_text(variant->source), "commit", json_text(variant->commit), "dirty", variant->dirty,
        "binaries", json_table(variant->binaries), "way", json_text(variant->run_digest),
        "text_bytes", json_number(variant->text_bytes), "lto", variant->lto, "pgo_functions",
        variant->pgo_functions, "pgo_executed", variant->pgo_executed, "bolt_functions",
        variant->bolt_functions, "bolt_executed", variant->bolt_executed, "trained_on",
        json_strings(variant->trained_on), "vars", json_table(variant->vars), "data_files",
        json_table(variant->data_files), "data_folders", json_table(variant->data_folders));
}

void variant_from_record(Arena *arena, json_t *record, VariantResult *variant)
{
    variant->against = text_or(arena, record, "against", NULL);
    variant->error = text_or(arena, record, "error", NULL);
    /* Stores from before the member `spared` tell it by the start of the error. */
    variant->spared = variant->error && (json_object_get(record, "spared")
                                             ? json_get_bool(record, "spared")
                                             : g_str_has_prefix(variant->error, "not built"));
    variant->compiler = text_or(arena, record, "compiler", NULL);
    variant->flags = text_or(arena, record, "flags", NULL);
    variant->vars = arena_take_table(arena, json_get_table(record, "vars"));
    variant->run_digest = text_or(arena, record, "way", NULL);
    variant->source = text_or(arena, record, "source", NULL);
    variant->commit = text_or(arena, record, "commit", NULL);
    variant->dirty = json_get_bool(record, "dirty");
    variant->binaries = arena_take_table(arena, json_get_table(record, "binaries"));
    variant->data_files = arena_take_table(arena, json_get_table(record, "data_files"));
    variant->data_folders = arena_take_table(arena, json_get_table(record, "data_folders"));
    double text_bytes = json_get_number(record, "text_bytes");
    variant->text_bytes = text_bytes >= 0 && text_bytes < 1e15 ? text_bytes : (double)NAN;
    variant->lto = json_get_bool(record, "lto");
    variant->pgo_functions = json_get_int(record, "pgo_functions", 0);
    variant->pgo_executed = json_get_int(record, "pgo_executed", 0);
    variant->bolt_functions = json_get_int(record, "bolt_functions", 0);
    variant->bolt_executed = json_get_int(record, "bolt_executed", 0);
    variant->trained_on = arena_take_list(arena, json_get_strings(record, "trained_on"));
}

json_t *series_to_record(const Series *series)
{
    json_t *record = json_pack(
        "{ss ss ss so so so so ss so so so sI so}", "record", "series", "series", series->id, "key",
        series->key, "workload", json_text(series->workload), "params",
        params_to_json(series->params), "metric", json_text(series->metric), "unit",
        json_text(series->unit), "better", series->higher_is_better ? "higher" : "lower",
        "variants", json_strings(series->variants), "relinked", json_strings(series->relinked),
        "first_outputs", json_strings(series->first_outputs), "seed", (json_int_t)series->seed,
        "conditions", json_text(series->conditions));
    g_autoptr(Strings) judged = metrics_names(series->judged);
    if (judged->len != 1 || !series->judged.has[METRIC_OWN])
        json_set(record, "judged", json_strings(judged));
    if (series->unmoved->len)
        json_set(record, "unmoved", json_strings(series->unmoved));
    if (series->keeps_state)
        json_set(record, "keeps_state", json_true());
    if (series->long_run_from)
        json_set(record, "long_run_from", json_integer(series->long_run_from));
    if (series->simulated)
        json_set(record, "simulated", json_true());
    return record;
}

static MetricSet judged_in(const json_t *record)
{
    g_autoptr(Strings) names = json_get_strings(record, "judged");
    MetricSet judged = {0};
    EACH (const char, name, names)
        if (metric_find(name) >= 0)
            judged.has[metric_find(name)] = true;
    return metrics_any(judged) ? judged : metrics_only(METRIC_OWN);
}

bool series_from_record(Arena *arena, json_t *record, Series *series)
{
    series->id = text_or(arena, record, "series", "");
    series->key = text_or(arena, record, "key", "");
    series->workload = text_or(arena, record, "workload", "");
    series->params = params_from_json(arena, json_object_get(record, "params"));
    series->metric = text_or(arena, record, "metric", "");
    series->unit = text_or(arena, record, "unit", "");
    series->higher_is_better = g_strcmp0(json_get_text(record, "better"), "higher") == 0;
    series->variants = arena_take_list(arena, json_get_strings(record, "variants"));
    series->relinked = arena_take_list(arena, json_get_strings(record, "relinked"));
    series->first_outputs = arena_take_list(arena, json_get_strings(record, "first_outputs"));
    series->unmoved = arena_take_list(arena, json_get_strings(record, "unmoved"));
    series->judged = judged_in(record);
    series->simulated = json_get_bool(record, "simulated");
    series->keeps_state = json_get_bool(record, "keeps_state");
    series->long_run_from = json_get_int(record, "long_run_from", 0);
    series->seed = seed_of(record);
    series->conditions = text_or(arena, record, "conditions", NULL);
    g_autoptr(GHashTable) names = table_new();
    EACH (const char, name, series->variants)
        table_set(names, name, NULL);
    return *series->key && series->variants->len &&
           g_hash_table_size(names) == series->variants->len;
}

/* A value of the run as a whole is a member of the record. The others stand in two lists. */
static void value_to_record(const Value *value, json_t *record)
{
    const char *metric = metric_info[value->metric].name,
               *list = value->service ? "services" : "cases",
               *owner = value->service ? value->service : value->case_name;
    json_t *content =
        value->histogram ? packed_histogram_to_json(value->histogram) : json_number(value->value);
    if (!owner) {
        json_set(record, metric, content);
        return;
    }
    if (!json_object_get(record, list))
        json_set(record, list, json_array());
    json_append(json_object_get(record, list),
                json_pack("{so ss so}", value->service ? "service" : "case", json_text(owner),
                          "metric", metric, "value", content));
}

static json_t *failure_to_json(Failure failure)
{
    return json_pack("{ss so ss si si}", "kind", failure_kind_names[failure.kind], "process",
                     json_text(failure.process), "phase", phase_names[failure.phase], "status",
                     failure.status, "signal", failure.signal);
}

static Failure failure_from_json(const json_t *object)
{
    return (Failure){
        (FailureKind)MAX(0, index_of(failure_kind_names, json_get_text(object, "kind"))),
        g_intern_string(json_get_text(object, "process")),
        (Phase)MAX(0, index_of(phase_names, json_get_text(object, "phase"))),
        json_get_int(object, "status", 0), json_get_int(object, "signal", 0)};
}

void sample_to_record(const Sample *sample, json_t *record)
{
    json_set(record, "status", json_text(run_status_names[sample->status]));
    if (sample->status != RUN_OK) {
        json_set(record, "problem", json_text(sample->problem));
        json_set(record, "failure", failure_to_json(sample->failure));
        return;
    }
    for (guint i = 0; i < sample->count; i++)
        value_to_record(&sample->values[i], record);
    json_set(record, "output", json_sprintf("%016" G_GINT64_MODIFIER "x", sample->output_hash));
}

/* Nothing that was measured lies beyond these bounds, and within them no square or ratio
 * overflows. */
static bool is_usable(int metric, double value)
{
    return metric >= 0 && value < 1e60 && (value > 1e-60 || (value == 0 && metric != METRIC_OWN));
}

/* True if it is a result of the workload's own. */
static bool add_value(Sample *sample, const char *case_name, int metric, double value)
{
    if (is_usable(metric, value))
        sample_add(sample, case_name, (MetricId)metric, value);
    return is_usable(metric, value) && metric == METRIC_OWN;
}

static void add_values_of_services(Sample *sample, const json_t *list)
{
    size_t index = 0;
    const json_t *item = NULL;
    json_array_foreach (list, index, item) {
        const char *service = json_get_text(item, "service");
        int metric = metric_find(json_get_text(item, "metric"));
        double value = json_get_number(item, "value");
        if (service && metric != METRIC_OWN && is_usable(metric, value))
            sample_add_of_service(sample, service, (MetricId)metric, value);
    }
}

bool sample_from_record(json_t *record, Sample *sample)
{
    int status = index_of(run_status_names, json_get_text(record, "status"));
    const char *problem = json_get_text(record, "problem"),
               *output = json_get_text(record, "output");
    if (status > RUN_OK) {
        sample_spoil(sample, failure_from_json(json_object_get(record, "failure")),
                     problem ? problem : "failed");
        sample->status = (RunStatus)status;
    }
    if (status != RUN_OK)
        return status > RUN_OK;
    bool has_result = false;
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        has_result |=
            add_value(sample, NULL, metric, json_get_number(record, metric_info[metric].name));
    size_t index = 0;
    const json_t *item = NULL, *cases = json_object_get(record, "cases");
    json_array_foreach (cases, index, item)
        has_result |=
            json_get_text(item, "case") &&
            add_value(sample, json_get_text(item, "case"),
                      metric_find(json_get_text(item, "metric")), json_get_number(item, "value"));
    add_values_of_services(sample, json_object_get(record, "services"));
    g_autoptr(Histogram) latencies =
        histogram_from_json(json_object_get(record, metric_info[METRIC_LATENCY_HISTOGRAM].name));
    if (latencies)
        sample_add_latencies(sample, latencies);
    sample->output_hash = output ? g_ascii_strtoull(output, NULL, 16) : 0;
    return has_result;
}

void round_to_record(const Round *round, json_t *record)
{
    json_set(record, "round", json_integer(round->number));
    json_set(record, "role", json_text(round_kind_names[round->kind]));
    json_set(record, "design", json_text(design_names[round->design]));
    json_set(record, "layout", json_integer(round->layout));
    if (round->start)
        json_set(record, "start", json_integer(round->start));
    if (round->closes)
        json_set(record, "closes", json_true());
    if (round->filtered)
        json_set(record, "filtered", json_true());
    if (round->in_turn)
        json_set(record, "in_turn", json_true());
    if (round->killed)
        json_set(record, "killed", json_true());
    json_set(record, "seconds", json_number(round->seconds));
    for (Chore chore = 0; chore < CHORE_COUNT; chore++)
        if (round->chore_seconds[chore] > 0)
            json_set(record, chore_names[chore], json_number(round->chore_seconds[chore]));
}

bool round_from_record(json_t *record, Round *round)
{
    int kind = index_of(round_kind_names, json_get_text(record, "role"));
    int design = index_of(design_names, json_get_text(record, "design"));
    if (kind < 0 || (design != DESIGN_LOCKSTEP && design != DESIGN_INTERLEAVED))
        return false;
    *round = (Round){.number = json_get_int(record, "round", -1),
                     .kind = (RoundKind)kind,
                     .design = (Design)design,
                     .layout = json_get_int(record, "layout", 0),
                     .start = json_get_int(record, "start", 0),
                     .closes = json_get_bool(record, "closes"),
                     .filtered = json_get_bool(record, "filtered"),
                     .in_turn = json_get_bool(record, "in_turn"),
                     .killed = json_get_bool(record, "killed"),
                     .seconds = number_or(record, "seconds", 0)};
    for (Chore chore = 0; chore < CHORE_COUNT; chore++)
        round->chore_seconds[chore] =
            fmin(number_or(record, chore_names[chore], 0), round->seconds);
    return true;
}
