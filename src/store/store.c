#include "store/store.h"

#include "base/files.h"
#include "base/passwords.h"
#include "store/index.h"
#include "store/records.h"

/* Takes `record`. */
static void append(Store *store, json_t *record)
{
    g_autoptr(GString) line = g_string_new(NULL);
    passwords_mask_json(record);
    json_append_to(line, record, JSON_COMPACT);
    if (store->file && !store->failure && line->len > LONGEST_STORE_LINE)
        fail(&store->failure, "a record is past the limit of %d MiB for a line of %s",
             LONGEST_STORE_LINE >> 20, store->path);
    if (store->file && !store->failure)
        store_file_append(store->file, line, &store->failure);
    store->lines++;
    if (store->on_record && !store->failure)
        store->on_record(store, record);
    json_decref(record);
}

static bool open_file(Store *store, const char *work, GError **error)
{
    Results *results = store->results;
    store->path = path_join(work, STORE_FILE);
    if (!(store->file = store_file_open(store->path, error)) ||
        !(store->earlier = results_file_of_store(store_file_descriptor(store->file), store->path,
                                                 results, error)))
        return false;
    if (!results->store_id) {
        results->store_id = results_new_id(results);
        append(store, json_pack("{ss ss si ss}", "record", "header", "format", STORE_FORMAT,
                                "version", STORE_VERSION, "id", results->store_id));
    }
    return store_check(store, error);
}

Store *store_open(const char *work, GError **error)
{
    g_autoptr(Store) store = g_new(Store, 1);
    *store = (Store){.results = results_new()};
    return !work || open_file(store, work, error) ? g_steal_pointer(&store) : NULL;
}

void store_free(Store *store)
{
    if (!store)
        return;
    results_file_free(store->earlier);
    store_file_free(store->file);
    results_free(store->results);
    g_clear_error(&store->failure);
    g_free(store->path);
    g_free(store);
}

bool store_check(Store *store, GError **error)
{
    if (store->file && !store->failure)
        store_file_verify(store->file, &store->failure);
    return !store->failure || fail(error, "%s", store->failure->message);
}

Series *store_find_series(Store *store, const char *key)
{
    if (store->earlier && !results_find_series(store->results, key))
        results_file_load_series(store->earlier, key, store->results);
    return results_find_series(store->results, key);
}

static json_t *record_about(const char *kind, const Series *series)
{
    return json_pack("{ss ss}", "record", kind, "series", series->id);
}

void store_begin_session(Store *store, Session *session)
{
    store->session = session;
    session->id = results_new_id(store->results);
    append(store, session_to_record(session));
    /* Every later line depends on this one, so it stands twice. */
    json_t *copy = session_to_record(session);
    json_set(copy, "record", json_text("session-copy"));
    append(store, copy);
}

void store_put_variant(Store *store, const VariantResult *variant)
{
    append(store, variant_to_record(variant));
}

void store_put_timeline(Store *store, const Timeline *timeline)
{
    json_t *record = json_pack("{ss}", "record", "timeline");
    json_object_update_new(record, timeline_to_json(timeline));
    append(store, record);
    if (store->path)
        store_file_sync(store->file);
}

void store_add_note(Store *store, const char *kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!note_applies(&(Note){kind, message}, store->session->installed))
        return;
    guint before = store->session->notes->len;
    notes_add(store->results->arena, store->session->notes, kind, "%s", message);
    if (store->session->notes->len > before)
        append(store, json_pack("{ss ss so}", "record", "note", "kind", kind, "message",
                                json_text(message)));
}

void store_add_file(Store *store, const char *path, const char *text)
{
    table_set(store->session->files, path, text);
    append(store, json_pack("{ss so so}", "record", "file", "path", json_text(path), "text",
                            json_text(text)));
}

void store_use_series(Store *store, Series *series)
{
    list_add(store->session->series, series);
    /* Twice too, for the same reason. */
    const char *const kinds[] = {series->stored ? "use" : "series", "use"};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        json_t *record = series_to_record(series);
        json_set(record, "record", json_text(kinds[i]));
        append(store, record);
    }
    series->stored = true;
}

void store_set_design(Store *store, Series *series, Design design, const char *reason, double slice)
{
    series_set_design(series, design, arena_text(store->results->arena, reason), slice);
    json_t *record = record_about("design", series);
    json_set(record, "design", json_text(design_names[design]));
    json_set(record, "reason", json_text(reason));
    json_set(record, "slice", json_number(slice));
    append(store, record);
}

void store_add_warmup(Store *store, const char *workload, const Params *params, const char *variant,
                      const Sample *sample)
{
    json_t *record = json_pack("{ss so so so}", "record", "warmup", "workload", json_text(workload),
                               "params", params_to_json(params), "variant", json_text(variant));
    sample_to_record(sample, record);
    append(store, record);
}

/* So that a report from memory equals one from the file, to the last digit. */
static double as_written(double number)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.15g", number), NULL);
}

void store_add_sample(Store *store, Series *series, const Sample *sample)
{
    Sample kept = sample_copy(sample);
    for (guint i = 0; store->path && i < kept.count; i++)
        kept.values[i].value = as_written(kept.values[i].value);
    g_array_append_val(series->samples, kept);
    if (!store->path)
        return;
    json_t *record = record_about("sample", series);
    json_set(record, "round", json_integer(series->next_number));
    json_set(record, "variant", json_text(AT(series->variants, sample->variant)));
    sample_to_record(sample, record);
    append(store, record);
}

void store_end_round(Store *store, Series *series, Round round)
{
    round.number = series->next_number;
    round.seconds = as_written(round.seconds);
    series_add_round(series, round);
    if (store->path) {
        json_t *record = record_about("round", series);
        round_to_record(&round, record);
        append(store, record);
    }
    series->next_number++;
}

void store_abandon_round(Series *series)
{
    series->next_number++;
}

void store_note_verdict(Store *store, Series *series, bool sequential)
{
    if (series->counted == series->counted_at_verdict)
        return;
    series_note_verdict(series, sequential);
    json_t *record = record_about("verdict", series);
    json_set(record, "sequential", json_boolean(sequential));
    append(store, record);
    if (store->path)
        store_file_sync(store->file);
}

void store_begin_hosts(Store *store, const char *study_path, const Strings *origins,
                       const Strings *hosts)
{
    g_autofree char *work = g_path_get_dirname(store->path),
                    *place = place_of_study(study_path, work);
    append(store, json_pack("{ss so so so ss}", "record", "hosts", "origins", json_strings(origins),
                            "hosts", json_strings(hosts), "study_name",
                            json_text(path_name(study_path)), "study_place", place));
}

void store_relay(Store *store, const char *origin, json_t *record)
{
    /* A header of a later version would make this whole file unreadable. */
    if (json_object_get(record, "format"))
        return;
    json_set(record, "origin", json_text(origin));
    append(store, json_incref(record));
}

void store_note_host_failure(Store *store, const char *origin, const char *message)
{
    append(store, json_pack("{ss so so}", "record", "host-failure", "origin", json_text(origin),
                            "message", json_text(message)));
}
