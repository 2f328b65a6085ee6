#include "store/read.h"

#include "base/digest.h"
#include "base/files.h"
#include "base/progress.h"
#include "base/text.h"
#include "store/index.h"
#include "store/replay.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

/* Of what has to be read into memory first. */
enum { MOST_PIPED_BYTES = 512 << 20 };

struct ResultsFile {
    Arena *arena;
    int fd;
    StoreIndex *index;
    const char *study_name, *study_place, *study_text; /* that were chosen; or NULL */
};

/* Takes `fd`. */
static ResultsFile *open_descriptor(int fd, const char *path, GError **error)
{
    g_autoptr(ResultsFile) file = g_new(ResultsFile, 1);
    *file = (ResultsFile){.arena = arena_new(), .fd = fd};
    return (fd >= 0 || fail_errno(error, "%s", path)) &&
                   (file->index = store_index_make(file->arena, fd, path, error))
               ? g_steal_pointer(&file)
               : NULL;
}

static ResultsFile *open_in_memory(const char *path, GError **error)
{
    g_autoptr(GString) content = file_read(path, MOST_PIPED_BYTES, error);
    if (!content)
        return NULL;
    int fd = memfd_create("results", MFD_CLOEXEC);
    if (!fd_write(fd, content->str, content->len))
        descriptor_close(&fd);
    return open_descriptor(fd, path, error);
}

ResultsFile *results_file_open(const char *path, GError **error)
{
    bool is_plain = is_file(path) && !g_str_equal(path, "-");
    g_autoptr(ResultsFile) file =
        is_plain ? open_descriptor(open(path, O_RDONLY | O_CLOEXEC), path, error)
                 : open_in_memory(path, error);
    return file && (!file->index->is_blank ||
                    fail(error, "%s:1: this is not a buildoff results file", path))
               ? g_steal_pointer(&file)
               : NULL;
}

ResultsFile *results_file_of_store(int fd, const char *path, Results *results, GError **error)
{
    ResultsFile *file = open_descriptor(fcntl(fd, F_DUPFD_CLOEXEC, 0), path, error);
    if (file) {
        results->store_id = arena_text(results->arena, file->index->store_id);
        results->received =
            arena_take_table(results->arena, g_hash_table_ref(file->index->received));
    }
    return file;
}

void results_file_free(ResultsFile *file)
{
    if (!file)
        return;
    descriptor_close(&file->fd);
    arena_free(file->arena);
    g_free(file);
}

char *place_of_study(const char *study_path, const char *work)
{
    g_autoptr(GChecksum) digest = digest_new();
    g_autofree char *above = g_strdup(work);
    for (; !path_inside(study_path, above) && strlen(above) > 1;
         replace_text(&above, g_path_get_dirname(above)))
        digest_text(digest, "..");
    digest_text(digest, study_path + strlen(above));
    return digest_key(digest);
}

void results_file_choose_study(ResultsFile *file, const char *name, const char *place,
                               const char *text)
{
    file->study_text = arena_text(file->arena, text);
    file->study_name = arena_text(file->arena, name);
    file->study_place = arena_text(file->arena, place);
}

static bool is_of_chosen_study(const ResultsFile *file, const IndexedRun *run)
{
    if (file->study_text && !run->study_place && run->study_hash != g_str_hash(file->study_text))
        return false;
    return file->study_place && run->study_place
               ? g_str_equal(file->study_place, run->study_place)
               : !file->study_name || !run->study_name ||
                     g_str_equal(file->study_name, run->study_name);
}

/* The index has told of any line that it parsed and found to be no record. */
static void note_damage(const ResultsFile *file, const StoreLine *line, const json_t *record)
{
    g_autofree char *quick = store_line_series(line);
    if (quick || json_get_text(record, "record"))
        store_index_note_damage(file->index, line->at.line);
}

/* What a series held before the offset `end`. */
static void replay_past(const ResultsFile *file, Replay *replay, const IndexedSeries *series,
                        int64_t end)
{
    g_auto(StoreLines) lines = store_lines_open(file->fd, series->start, MIN(series->end, end));
    for (StoreLine line; store_lines_next(&lines, &line);) {
        g_autoptr(json_t) record = memmem(line.text, line.size, series->id, strlen(series->id))
                                       ? store_line_parse(&line)
                                       : NULL;
        g_autofree char *quick = record ? NULL : store_line_series(&line);
        if (g_strcmp0(record ? json_get_text(record, "series") : quick, series->id) == 0 &&
            !replay_earlier_record(replay, record))
            note_damage(file, &line, record);
    }
}

static Results *read_run(const ResultsFile *file, guint position)
{
    const StoreIndex *index = file->index;
    Position start = g_array_index(index->runs, IndexedRun, position).start;
    int64_t end = position + 1 < index->runs->len
                      ? g_array_index(index->runs, IndexedRun, position + 1).start.offset
                      : index->size;
    Results *results = results_new();
    g_autoptr(Replay) replay = replay_new(results, index);
    g_autoptr(GHashTable) met = g_hash_table_new(NULL, NULL);
    g_auto(StoreLines) lines = store_lines_open(file->fd, start, end);
    for (StoreLine line; store_lines_next(&lines, &line);) {
        g_autoptr(json_t) record = store_line_parse(&line);
        const char *id = json_get_text(record, "series");
        const IndexedSeries *series = id ? g_hash_table_lookup(index->by_id, id) : NULL;
        if (series && table_put(met, series, NULL))
            replay_past(file, replay, series, start.offset);
        if (!replay_record(replay, record))
            note_damage(file, &line, record);
    }
    store_index_sum_up_damage(file->index);
    int orphans = replay_orphans(replay);
    if (orphans)
        progress(PROGRESS_WARNING,
                 "%s: left out %d line%s whose series is defined on no sound line", index->path,
                 orphans, plural(orphans));
    return results;
}

Results *results_file_search(ResultsFile *file, bool newest_first, RunTest *test, void *data)
{
    const GArray *all = file->index->runs;
    int number = 0;
    for (guint i = 0; i < all->len; i++) {
        guint position = newest_first ? all->len - 1 - i : i;
        bool is_wanted = is_of_chosen_study(file, &g_array_index(all, IndexedRun, position));
        if (newest_first && !is_wanted)
            continue;
        g_autoptr(Results) results = read_run(file, position);
        g_autoptr(HostRunList) runs = results_last_runs(results);
        number += runs->len && !newest_first;
        if (runs->len && is_wanted && test(data, number, runs))
            return g_steal_pointer(&results);
    }
    return NULL;
}

typedef struct {
    SessionTest *test;
    const void *data;
    const Session *found;
} SessionSearch;

static bool has_session(void *data, int number, const HostRunList *runs)
{
    SessionSearch *search = data;
    EACH (const HostRun, run, runs)
        if (run->session && search->test(search->data, run->session))
            search->found = run->session;
    return search->found;
}

const Session *results_file_find_session(Arena *arena, ResultsFile *file, SessionTest *test,
                                         const void *data)
{
    SessionSearch search = {test, data, NULL};
    arena_keep(arena, results_file_search(file, true, has_session, &search),
               (GDestroyNotify)results_free);
    return search.found;
}

void results_file_load_series(ResultsFile *file, const char *key, Results *results)
{
    const IndexedSeries *series = g_hash_table_lookup(file->index->by_key, key);
    g_autoptr(Replay) replay = replay_new(results, file->index);
    if (series)
        replay_past(file, replay, series, INT64_MAX);
    store_index_sum_up_damage(file->index);
}
