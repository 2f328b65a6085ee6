#include "store/index.h"

#include "base/progress.h"
#include "base/text.h"

#define HEADER_START "{\"record\":\"header\",\"format\":\"" STORE_FORMAT "\""
/* A file that starts with so many lines of something else is not read to its end. */
enum { MOST_FOREIGN_LINES = 1000 };

typedef struct {
    StoreIndex *index;
    GStringChunk *texts;
    char *session_id; /* of this machine's latest */
    bool is_store;
} Indexer;

void store_index_note_damage(StoreIndex *index, int64_t line)
{
    for (int64_t i = 0; i < MIN(index->damaged, MOST_NAMED_LINES); i++)
        if (index->named[i] == line)
            return;
    if (index->damaged < MOST_NAMED_LINES)
        index->named[index->damaged] = line;
    index->damaged++;
}

void store_index_sum_up_damage(StoreIndex *index)
{
    for (; index->told < MIN(index->damaged, MOST_NAMED_LINES); index->told++)
        progress(PROGRESS_WARNING, "%s:%" G_GINT64_FORMAT ": skipped a damaged line", index->path,
                 index->named[index->told]);
    int64_t more = index->damaged - index->told;
    if (more)
        progress(PROGRESS_WARNING, "%s: skipped %" G_GINT64_FORMAT " more damaged line%s",
                 index->path, more, plural(more));
    index->told = index->damaged;
}

static const char *shared_text(const Indexer *indexer, const json_t *record, const char *key)
{
    const char *text = json_get_text(record, key);
    return text ? g_string_chunk_insert_const(indexer->texts, text) : NULL;
}

static IndexedSeries *note_series_line(const Indexer *indexer, const char *id,
                                       const StoreLine *line)
{
    IndexedSeries *series = g_hash_table_lookup(indexer->index->by_id, id);
    if (series)
        series->end = line->at.offset + 1;
    return series;
}

static void define_series(const Indexer *indexer, const json_t *record, const StoreLine *line)
{
    StoreIndex *index = indexer->index;
    const char *key = shared_text(indexer, record, "key");
    const IndexedSeries *earlier = key ? g_hash_table_lookup(index->by_key, key) : NULL;
    IndexedSeries *series = arena_make(index->arena, IndexedSeries);
    *series = (IndexedSeries){shared_text(indexer, record, "series"), line->at, line->at.offset + 1,
                              earlier ? earlier->earlier_verdicts + earlier->verdicts : 0, 0};
    table_put(index->by_id, series->id, series);
    if (key)
        table_put(index->by_key, key, series);
}

/* A session stands twice, so its copy begins a run where the first line is damaged. */
static void note_session(Indexer *indexer, const char *kind, const json_t *record,
                         const StoreLine *line)
{
    GArray *runs = indexer->index->runs;
    const char *id = json_get_text(record, "id");
    bool is_own = !json_get_text(record, "origin");
    if (is_own && (!g_str_equal(kind, "session-copy") || g_strcmp0(id, indexer->session_id) != 0)) {
        g_array_append_val(runs, ((IndexedRun){.start = line->at}));
        replace_text(&indexer->session_id, g_strdup(id));
    }
    IndexedRun *run = &g_array_index(runs, IndexedRun, runs->len - 1);
    if (!run->study_name) {
        run->study_name = shared_text(indexer, record, "study_name");
        run->study_place = is_own ? shared_text(indexer, record, "study_place") : NULL;
        const char *text = json_get_text(record, "study");
        run->study_hash = text ? g_str_hash(text) : 0;
    }
}

static bool note_header(Indexer *indexer, const json_t *record, const StoreLine *line,
                        GError **error)
{
    int version = json_get_int(record, "version", 0);
    bool is_ours = g_strcmp0(json_get_text(record, "format"), STORE_FORMAT) == 0;
    indexer->is_store |= is_ours;
    if (!json_get_text(record, "origin"))
        indexer->index->store_id = shared_text(indexer, record, "id");
    return !is_ours || version <= STORE_VERSION ||
           fail(error,
                "%s:%" G_GINT64_FORMAT
                ": these results have format version %d, and need a newer buildoff",
                indexer->index->path, line->at.line, version);
}

static bool note_line(Indexer *indexer, const StoreLine *line, GError **error)
{
    static const char *const openers[] = {"session", "session-copy", "hosts", NULL},
                             origin[] = "\"origin\":";
    g_autofree char *quick = store_line_series(line);
    if (quick && !memmem(line->text, line->size, origin, strlen(origin))) {
        note_series_line(indexer, quick, line);
        return true;
    }
    g_autoptr(json_t) record = store_line_parse(line);
    const char *kind = json_get_text(record, "record"), *id = json_get_text(record, "series"),
               *store = json_get_text(record, "store");
    if (!kind) {
        if (!quick) /* else it is named if its run is read */
            store_index_note_damage(indexer->index, line->at.line);
        return true;
    }
    if (store && json_get_text(record, "origin"))
        g_hash_table_replace(indexer->index->received, g_strdup(store),
                             g_strdup_printf("%d", json_get_int(record, "line", 0)));
    IndexedSeries *series = id ? note_series_line(indexer, id, line) : NULL;
    if (series && g_str_equal(kind, "verdict"))
        series->verdicts++;
    if (id && !series && (g_str_equal(kind, "series") || g_str_equal(kind, "use")))
        define_series(indexer, record, line);
    if (g_strv_contains(openers, kind)) {
        indexer->is_store = true;
        note_session(indexer, kind, record, line);
    }
    return !g_str_equal(kind, "header") || note_header(indexer, record, line, error);
}

/* Some Windows programs save text as UTF-16, with a byte order mark. */
static bool starts_as_utf16(const char *text)
{
    return g_str_has_prefix(text, "\xff\xfe") || g_str_has_prefix(text, "\xfe\xff");
}

static bool read_lines(Indexer *indexer, int fd, GError **error)
{
    StoreIndex *index = indexer->index;
    g_auto(StoreLines) lines = store_lines_open(fd, (Position){0, 1}, INT64_MAX);
    /* The one line of a new file may be a header that a kill cut short. */
    bool is_foreign = false;
    for (StoreLine line; store_lines_next(&lines, &line);) {
        if (!line.at.offset && starts_as_utf16(line.text))
            return fail(error,
                        "%s is in UTF-16, and results must be in UTF-8; 'iconv -f UTF-16 -t UTF-8' "
                        "converts it",
                        index->path);
        if (line.too_long && !indexer->is_store)
            return fail(error,
                        "%s:%" G_GINT64_FORMAT ": the line is longer than the limit of %d MiB",
                        index->path, line.at.line, LONGEST_STORE_LINE >> 20);
        is_foreign |= strncmp(line.text, HEADER_START, MIN(line.size, strlen(HEADER_START))) != 0;
        if (!note_line(indexer, &line, error))
            return false;
        if (!indexer->is_store && line.at.line > MOST_FOREIGN_LINES && is_foreign)
            break;
    }
    index->size = lines.next.offset;
    index->is_blank = !indexer->is_store;
    return indexer->is_store || !is_foreign ||
           fail(error, "%s:1: this is not a buildoff results file", index->path);
}

StoreIndex *store_index_make(Arena *arena, int fd, const char *path, GError **error)
{
    StoreIndex *index = arena_make(arena, StoreIndex);
    *index =
        (StoreIndex){.arena = arena,
                     .path = arena_text(arena, path),
                     .received = arena_take_table(arena, table_new()),
                     .runs = arena_array(arena, sizeof(IndexedRun)),
                     .by_id = arena_take_table(arena, g_hash_table_new(g_str_hash, g_str_equal)),
                     .by_key = arena_take_table(arena, g_hash_table_new(g_str_hash, g_str_equal))};
    /* What comes before the first session may be a run whose session is damaged. */
    g_array_append_val(index->runs, ((IndexedRun){.start = {0, 1}}));
    Indexer indexer = {
        index, arena_keep(arena, g_string_chunk_new(4096), (GDestroyNotify)g_string_chunk_free),
        NULL, false};
    bool read = read_lines(&indexer, fd, error);
    g_free(indexer.session_id);
    if (read)
        store_index_sum_up_damage(index);
    return read ? index : NULL;
}
