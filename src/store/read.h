/* Reading a results file, which is only data: nothing in it is ever run. The file may have any
 * size, since only one run is in memory at a time. A damaged line is skipped with a warning, and
 * costs only what it held. */
#pragma once

#include "model/results.h"

typedef struct ResultsFile ResultsFile;

/* `path` may be a pipe, or "-". */
ResultsFile *results_file_open(const char *path, GError **error);
/* The same for a work folder's own, which is open as `fd` and may be empty. Gives `results` the
 * file's `store_id` and `received`. */
ResultsFile *results_file_of_store(int fd, const char *path, Results *results, GError **error);
void results_file_free(ResultsFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ResultsFile, results_file_free)

/* Tells apart the studies that share the work folder `work`, wherever the two are moved together.
 */
char *place_of_study(const char *study_path, const char *work);
/* From now on, passes over the runs of other studies. `place` may be NULL to go by the name alone.
 * Earlier releases stored no place, so where studies may share a work folder, give the `text` that
 * such a run must have had; else NULL. */
void results_file_choose_study(ResultsFile *file, const char *name, const char *place,
                               const char *text);

/* Gets a run that has something to report, as it was when it ended. `number` counts such runs from
 * 1, those of other studies too; it is 0 where they come newest first. True ends the search. */
typedef bool RunTest(void *data, int number, const HostRunList *runs);
/* Returns the results of the run that ended the search; or NULL. */
Results *results_file_search(ResultsFile *file, bool newest_first, RunTest *test, void *data);
/* The newest session for which `test` holds; or NULL. `arena` owns it. */
typedef bool SessionTest(const void *data, const Session *session);
const Session *results_file_find_session(Arena *arena, ResultsFile *file, SessionTest *test,
                                         const void *data);
/* Adds the newest series with `key` to `results`, if the file had one when it was opened. */
void results_file_load_series(ResultsFile *file, const char *key, Results *results);
