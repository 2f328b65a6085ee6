/* The append-only results file. Each call changes the Results in memory and writes one line, so
 * a kill loses at most the run that was under way. docs/results.md describes the records. */
#pragma once

#include "model/results.h"
#include "store/file.h"
#include "store/read.h"

#define STORE_FILE "results.jsonl"
typedef struct Store {
    Results *results;     /* of this command, with the series that it goes on from */
    Session *session;     /* after store_begin_session */
    char *path;           /* NULL if nothing is written */
    StoreFile *file;      /* likewise */
    ResultsFile *earlier; /* likewise: what the file held before this command */
    GError *failure;      /* the first write that failed; nothing is written after it */
    int64_t lines;        /* counted only for `on_record` */
    void (*on_record)(const struct Store *store, json_t *record); /* once it is written; or NULL */
} Store;

/* Makes the work folder and locks it against a second buildoff. NULL gives a store in memory. */
Store *store_open(const char *work, GError **error);
void store_free(Store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_free)

/* False once a write has failed. Mends a file that was replaced meanwhile. */
bool store_check(Store *store, GError **error);

/* The newest series with `key`, which is then in `store->results`; or NULL. */
Series *store_find_series(Store *store, const char *key);

/* These record things that the caller has made in, or added to, `store->results`. */
void store_begin_session(Store *store, Session *session);
void store_put_variant(Store *store, const VariantResult *variant);

void store_add_note(Store *store, const char *kind, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* `path` counts from $STUDY. */
void store_add_file(Store *store, const char *path, const char *text);
/* Makes `series`, which is in `store->results`, part of this session. */
void store_use_series(Store *store, Series *series);
void store_set_design(Store *store, Series *series, Design design, const char *reason,
                      double slice);
void store_add_warmup(Store *store, const char *workload, const Params *params, const char *variant,
                      const Sample *sample);
/* A round is its samples, in the order that they ran, and then store_end_round. */
void store_add_sample(Store *store, Series *series, const Sample *sample);
void store_end_round(Store *store, Series *series, Round round);
/* Leaves the samples so far out of any round. */
void store_abandon_round(Series *series);
void store_note_verdict(Store *store, Series *series, bool sequential);

/* These only write; read the file again to see their effect. */
void store_put_timeline(Store *store, const Timeline *timeline);
/* `hosts` names each origin's host. */
void store_begin_hosts(Store *store, const char *study_path, const Strings *origins,
                       const Strings *hosts);
void store_relay(Store *store, const char *origin, json_t *record);
void store_note_host_failure(Store *store, const char *origin, const char *message);
