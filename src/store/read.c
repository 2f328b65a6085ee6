#include "store/read.h"

#include "base/files.h"
#include "base/progress.h"
#include "base/text.h"
#include "store/replay.h"

enum { MAX_WARNINGS = 5, MOST_OVERFLOWS = 16 };

static bool check_header(const json_t *record, const char *path, int line, GError **error)
{
    int version = json_get_int(record, "version", 0);
    return g_strcmp0(json_get_text(record, "record"), "header") != 0 ||
           g_strcmp0(json_get_text(record, "format"), STORE_FORMAT) != 0 ||
           version <= STORE_VERSION ||
           fail(error, "%s:%d: these results have format version %d, and need a newer buildoff",
                path, line, version);
}

/* A crash can leave NULs in the file, so it is decoded only if it says that it is UTF-16. NULL if
 * it does not. */
static char *decode_wide(const GString *content)
{
    return g_str_has_prefix(content->str, "\xff\xfe") || g_str_has_prefix(content->str, "\xfe\xff")
               ? g_convert(content->str, (gssize)content->len, "UTF-8", "UTF-16", NULL, NULL, NULL)
               : NULL;
}

/* A member that this version does not know may hold any JSON, and jansson has limits on numbers. */
static json_t *parse_line(const char *start, size_t size)
{
    g_autofree char *mended = NULL;
    for (int try = 0; try < MOST_OVERFLOWS; try++) {
        json_error_t problem;
        json_t *record = json_loadb(mended ? mended : start, size,
                                    JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &problem);
        if (record || json_error_code(&problem) != json_error_numeric_overflow)
            return record;
        mended = mended ? mended : g_memdup2(start, size);
        int at = problem.position;
        while (at > 0 && strchr("0123456789.eE+-", mended[at - 1]))
            mended[--at] = ' ';
        mended[at] = mended[at + 1] = '"';
    }
    return NULL;
}

static void warn_of_damage(const char *path, const int *lines, int damaged, int orphans)
{
    for (int i = 0; i < MIN(damaged, MAX_WARNINGS); i++)
        progress(PROGRESS_WARNING, "%s:%d: skipped a damaged line", path, lines[i]);
    if (damaged > MAX_WARNINGS)
        progress(PROGRESS_WARNING, "%s: skipped %d more damaged line%s", path,
                 damaged - MAX_WARNINGS, plural(damaged - MAX_WARNINGS));
    if (orphans)
        progress(PROGRESS_WARNING,
                 "%s: left out %d line%s whose series is defined on no sound line", path, orphans,
                 plural(orphans));
}

/* A run that measured nothing leaves an earlier one as the last, which is not visited twice. */
static bool visit_run(const Results *results, const RunVisitor *visitor, GHashTable *seen)
{
    g_autoptr(HostRunList) runs = visitor ? results_last_runs(results) : NULL;
    const HostRun *first = runs && runs->len ? AT(runs, 0) : NULL;
    return !first ||
           !table_put(seen, first->session ? (const void *)first->session : first, NULL) ||
           visitor->visit(visitor->data, runs);
}

static bool parse(Results *results, const GString *content, const char *path,
                  const RunVisitor *visitor, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autofree char *wide = decode_wide(content);
    const char *start = wide ? wide : content->str,
               *limit = start + (wide ? strlen(wide) : content->len);
    start += g_str_has_prefix(start, "\xef\xbb\xbf") ? 3 : 0;
    g_autoptr(Replay) replay = replay_new(results);
    int line = 1, sound = 0, damaged = 0, foreign = 0, damaged_lines[MAX_WARNINGS];
    for (const char *end; start < limit;
         start = end + 1 + (end[0] == '\r' && end[1] == '\n'), line++) {
        for (end = start + strcspn(start, "\r\n"); !*end && end < limit;)
            end += 1 + strcspn(end + 1, "\r\n");
        if (start + strspn(start, " \t") >= end)
            continue;
        g_autoptr(json_t) record = parse_line(start, (size_t)(end - start));
        if (!check_header(record, path, line, error))
            return false;
        if (replay_begins_run(replay, record) && !visit_run(results, visitor, seen))
            break;
        if (replay_record(replay, record))
            sound++;
        else if (damaged++ < MAX_WARNINGS)
            damaged_lines[damaged - 1] = line;
        foreign += record && !json_get_text(record, "record");
    }
    /* One line alone that is no JSON may be a header that a kill cut short. */
    if (!sound && (damaged > 1 || foreign))
        return fail(error, "%s:1: this is not a buildoff results file", path);
    warn_of_damage(path, damaged_lines, damaged, replay_orphans(replay));
    visit_run(results, visitor, seen);
    return true;
}

bool results_parse(Results *results, const GString *content, const char *path, GError **error)
{
    return parse(results, content, path, NULL, error);
}

bool results_read(Results *results, const char *path, const RunVisitor *visitor, GError **error)
{
    g_autoptr(GString) content = file_read(path, MAX_STORE_BYTES, error);
    return content && parse(results, content, path, visitor, error) &&
           (results->sessions->len || results->host_runs->len || results->store_id ||
            fail(error, "%s:1: this is not a buildoff results file", path));
}
