#include "store/store.h"

#include "base/files.h"
#include "store/read.h"
#include "store/records.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

/* Takes `record`. */
static void append(Store *store, json_t *record)
{
    g_autoptr(GString) line = g_string_new(NULL);
    json_append_to(line, record, JSON_COMPACT);
    if (store->path && !store->failure && !fd_write(store->fd, line->str, line->len))
        fail_errno(&store->failure, "cannot write %s", store->path);
    store->lines++;
    if (store->on_record && !store->failure)
        store->on_record(store, record);
    json_decref(record);
}

static bool open_file(Store *store, const char *work, GError **error)
{
    store->path = path_join(work, STORE_FILE);
    if (!folder_make(work, error))
        return false;
    store->fd = open(store->path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (store->fd < 0)
        return fail_errno(error, "cannot open %s", store->path);
    if (flock(store->fd, LOCK_EX | LOCK_NB) != 0)
        return errno == EWOULDBLOCK ? fail(error,
                                           "another buildoff is already using %s; wait for it, or "
                                           "choose another --work folder",
                                           work)
                                    : fail_errno(error, "cannot lock %s", store->path);
    char last = '\n';
    bool empty = file_peek(store->path, -1, &last, 1) == 0;
    if (!empty && !results_read(store->results, store->path, error))
        return false;
    /* A line that a kill cut short stays as it is, and must not swallow the next. */
    if (last != '\n' && !fd_write(store->fd, "\n", 1))
        return fail_errno(error, "cannot write %s", store->path);
    if (empty) {
        store->results->store_id = arena_printf(store->results->arena, "%08x%04x", g_random_int(),
                                                g_random_int() & 0xffff);
        append(store, json_pack("{ss ss si ss}", "record", "header", "format", STORE_FORMAT,
                                "version", STORE_VERSION, "id", store->results->store_id));
    }
    return store_check(store, error);
}

Store *store_open(const char *work, GError **error)
{
    g_autoptr(Store) store = g_new(Store, 1);
    *store = (Store){.results = results_new(), .fd = -1};
    return !work || open_file(store, work, error) ? g_steal_pointer(&store) : NULL;
}

void store_free(Store *store)
{
    if (!store)
        return;
    descriptor_close(&store->fd);
    results_free(store->results);
    g_clear_error(&store->failure);
    g_free(store->path);
    g_free(store);
}

bool store_check(const Store *store, GError **error)
{
    return !store->failure || fail(error, "%s", store->failure->message);
}

static json_t *record_about(const char *kind, const Series *series)
{
    return json_pack("{ss ss}", "record", kind, "series", series->id);
}

void store_begin_session(Store *store, Session *session)
{
    store->session = session;
    append(store, session_to_record(session));
}

void store_put_variant(Store *store, const VariantResult *variant)
{
    append(store, variant_to_record(variant));
}

void store_put_series(Store *store, const Series *series)
{
    append(store, series_to_record(series));
}

void store_add_note(Store *store, const char *kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    guint before = store->session->notes->len;
    notes_add(store->results->arena, store->session->notes, kind, "%s", message);
    if (store->session->notes->len > before)
        append(store, json_pack("{ss ss so}", "record", "note", "kind", kind, "message",
                                json_text(message)));
}

void store_use_series(Store *store, Series *series)
{
    list_add(store->session->series, series);
    append(store, record_about("use", series));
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
    round.seconds = as_written(round.seconds);
    series_add_round(series, round);
    if (store->path) {
        json_t *record = record_about("round", series);
        json_set(record, "round", json_integer(series->next_number));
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
        fdatasync(store->fd);
}

void store_begin_hosts(Store *store, const Strings *origins, const Strings *hosts)
{
    append(store, json_pack("{ss so so}", "record", "hosts", "origins", json_strings(origins),
                            "hosts", json_strings(hosts)));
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
