#include "model/results.h"

#include "base/digest.h"

#include <math.h>

const char *const chore_names[] = {"relinks", "starts", "warmups", "resets", NULL};
const char *const round_kind_names[] = {"measure", "check",    "repeat",   "probe",
                                        "long",    "as-built", "extended", NULL};

Results *results_new(void)
{
    Arena *arena = arena_new();
    Results *results = arena_make(arena, Results);
    *results =
        (Results){.arena = arena,
                  .sessions = arena_list(arena),
                  .series = arena_take_table(arena, g_hash_table_new(g_str_hash, g_str_equal)),
                  .host_runs = arena_list(arena),
                  .received = arena_take_table(arena, table_new())};
    return results;
}

void results_free(Results *results)
{
    if (results)
        arena_free(results->arena);
}

Session *results_add_session(Results *results)
{
    Arena *arena = results->arena;
    Session *session = arena_make(arena, Session);
    *session = (Session){.settings = settings_default(),
                         .command = arena_list(arena),
                         .variants = arena_list(arena),
                         .series = arena_list(arena),
                         .notes = arena_list(arena),
                         .files = arena_take_table(arena, table_new())};
    list_add(results->sessions, session);
    return session;
}

const char *results_new_id(Results *results)
{
    return arena_printf(results->arena, "%08x%04x", g_random_int(), g_random_int() & 0xffff);
}

Series *series_new(Arena *arena)
{
    Series *series = arena_make(arena, Series);
    series->judged = metrics_only(METRIC_OWN);
    series->unmoved = arena_list(arena);
    series->rounds = arena_array(arena, sizeof(Round));
    series->samples = arena_keep(arena, samples_new(), (GDestroyNotify)g_array_unref);
    return series;
}

void results_add_series(Results *results, Series *series)
{
    const Series *earlier = results_find_series(results, series->key);
    series->verdicts = earlier ? earlier->verdicts : 0;
    table_put(results->series, series->key, series);
}

Series *results_find_series(const Results *results, const char *key)
{
    return g_hash_table_lookup(results->series, key);
}

static const Session *last_session(const Results *results, const char *origin, guint first)
{
    const Session *newest = NULL;
    EACH (const Session, session, results->sessions) {
        guint failed = 0;
        EACH (const VariantResult, variant, session->variants)
            failed += variant->error != NULL;
        if (session_index >= first && g_strcmp0(session->origin, origin) == 0 &&
            (session->series->len || session->timeline ||
             (failed && failed == session->variants->len)))
            newest = session;
    }
    return newest;
}

HostRunList *results_last_runs(const Results *results)
{
    HostRunList *runs = list_new();
    const Session *own = last_session(results, NULL, results->sessions_before_hosts);
    EACH (HostRun, run, results->host_runs) {
        run->session = last_session(results, run->origin, results->sessions_before_hosts);
        if (!own && (run->session || run->failure))
            list_add(runs, run);
    }
    own = own || runs->len ? own : last_session(results, NULL, 0);
    if (own)
        list_add(runs, arena_keep(results->arena,
                                  g_memdup2(&(HostRun){.origin = own->machine.host,
                                                       .host = own->machine.host,
                                                       .session = own},
                                            sizeof(HostRun)),
                                  g_free));
    return runs;
}

VariantResult *variant_result_new(Arena *arena, const char *name)
{
    VariantResult *variant = arena_make(arena, VariantResult);
    *variant = (VariantResult){.name = arena_text(arena, name),
                               .vars = arena_take_table(arena, table_new()),
                               .binaries = arena_take_table(arena, table_new()),
                               .data_files = arena_take_table(arena, table_new()),
                               .data_folders = arena_take_table(arena, table_new()),
                               .text_bytes = NAN,
                               .trained_on = arena_list(arena)};
    return variant;
}

char *variant_identity(const VariantResult *variant)
{
    if (!g_hash_table_size(variant->binaries))
        return NULL;
    g_autoptr(GChecksum) digest = digest_new();
    digest_table(digest, variant->binaries);
    digest_text(digest, variant->run_digest);
    return digest_key(digest);
}

bool variants_are_the_same(const VariantResult *variant, const VariantResult *other)
{
    g_autofree char *first = variant_identity(variant), *second = variant_identity(other);
    return first && g_strcmp0(first, second) == 0;
}

bool variant_was_measured(const VariantResult *stored, const VariantResult *now)
{
    return !stored->error && table_holds_all(stored->binaries, now->binaries) &&
           g_strcmp0(stored->flags, now->flags) == 0;
}

bool note_applies(const Note *note, bool installed)
{
    return !installed || !g_str_equal(note->kind, "one-layout");
}

void notes_append(Arena *arena, NoteList *notes, const char *kind, const char *message)
{
    Note *note = arena_make(arena, Note);
    *note = (Note){arena_text(arena, kind), arena_text(arena, message)};
    list_add(notes, note);
}

void notes_add(Arena *arena, NoteList *notes, const char *kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    EACH (const Note, earlier, notes)
        if (g_str_equal(earlier->message, message))
            return;
    notes_append(arena, notes, kind, message);
}

bool series_counts(const Series *series, const Round *round)
{
    return round->kind == ROUND_MEASURE && round->design == series->design;
}

bool series_is_long(const Series *series, const Round *round)
{
    return round->kind == ROUND_LONG && (round->design == series->design || round->in_turn);
}

bool series_has_seen_enough(const Series *series, double budget)
{
    /* These rounds meet a run that comes once in 15 with a chance of 95%. */
    const int enough_rounds = 45;
    const double enough_seconds = MAX(15, budget / 5);
    /* Counts hardly vary, and kept servers get a long start instead. */
    return series->counted >= enough_rounds || series->seconds >= enough_seconds ||
           series->simulated ||
           (series->samples->len && sample_get(SAMPLE(series, 0), METRIC_UPTIME) >
                                        sample_get(SAMPLE(series, 0), METRIC_WALL_TIME));
}

void series_add_round(Series *series, Round round)
{
    round.first_sample = series->samples->len - round.samples;
    g_array_append_val(series->rounds, round);
    series->counted += series_counts(series, &round);
    series->seconds += round.seconds;
}

void series_set_design(Series *series, Design design, const char *reason, double slice)
{
    series->design = design;
    series->design_reason = reason;
    series->slice = slice;
    series->counted = 0;
    for (guint i = 0; i < series->rounds->len; i++)
        series->counted += series_counts(series, ROUND(series, i));
}

void series_note_verdict(Series *series, bool sequential)
{
    series->verdicts++;
    series->counted_at_verdict = series->counted;
    series->sequential |= sequential;
}

const Sample *series_sample(const Series *series, const Round *round, int position)
{
    for (guint i = 0; i < round->samples; i++)
        if (SAMPLE(series, round->first_sample + i)->variant == position)
            return SAMPLE(series, round->first_sample + i);
    return NULL;
}
