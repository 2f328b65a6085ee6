#include "analysis/hosts.h"

#include "analysis/collect.h"
#include "base/progress.h"
#include "base/units.h"
#include "stats/stopping.h"

#include <math.h>

const char *const agreement_names[] = {"unclear", "agree", "differ"};

static guint count_samples(const Session *session)
{
    guint count = 0;
    EACH (const Series, series, session->series)
        count += series->samples->len;
    return count;
}

/* One may be an earlier copy of the other. */
static bool share_samples(const HostRun *run, const HostRun *other)
{
    if (!g_str_equal(run->host, other->host) || !run->session || !other->session)
        return g_str_equal(run->origin, other->origin) && !run->session && !other->session;
    EACH (const Series, series, run->session->series)
        if (FIND(other->session->series, id, series->id))
            return true;
    return !run->session->series->len &&
           g_str_equal(run->session->started, other->session->started);
}

static HostRunList *drop_copies(const HostRunList *runs)
{
    HostRunList *distinct = list_new();
    EACH (HostRun, run, runs) {
        guint at = 0;
        while (at < distinct->len && !share_samples(run, AT(distinct, at)))
            at++;
        const HostRun *copy = at < distinct->len ? AT(distinct, at) : NULL;
        if (copy)
            progress(PROGRESS_STEP, "%s holds the results of %s again, which count once", run->file,
                     run->host);
        if (!copy)
            list_add(distinct, run);
        else if (run->session && count_samples(run->session) > count_samples(copy->session))
            distinct->items[at] = run;
    }
    return distinct;
}

static const char *difference_between(const Session *session, const Session *other)
{
    bool digested = session->study_digest && other->study_digest;
    if (g_strcmp0(digested ? session->study_digest : session->study_text,
                  digested ? other->study_digest : other->study_text) != 0)
        return "different studies";
    EACH (const VariantResult, variant, session->variants) {
        const VariantResult *counterpart = FIND(other->variants, name, variant->name);
        if (counterpart && variant->source && counterpart->source &&
            !g_str_equal(variant->source, counterpart->source))
            return "different sources or patches";
    }
    return NULL;
}

/* The nodes of one host share its name. Machines that merely have the same name do not. */
static const char *name_for(Arena *arena, const HostRunList *runs, guint index)
{
    const HostRun *run = AT(runs, index);
    g_autoptr(Strings) files = strings_new();
    for (guint i = 0; i <= index; i++) {
        const HostRun *other = AT(runs, i);
        if (g_str_equal(other->host, run->host))
            strings_include(files, other->file);
    }
    return files->len > 1 ? arena_printf(arena, "%s (%u)", run->host, files->len) : run->host;
}

Fleet *fleet_gather(Arena *arena, const HostRunList *runs, bool force, GError **error)
{
    Fleet *fleet = arena_make(arena, Fleet);
    *fleet = (Fleet){
        arena, arena_list(arena), NULL, arena_list(arena), arena_list(arena), arena_list(arena)};
    g_autoptr(HostRunList) distinct = drop_copies(runs);
    const HostRun *first = NULL;
    EACH (HostRun, run, distinct) {
        if (run->failure)
            list_add(fleet->failures, run);
        if (!run->session)
            continue;
        first = first ? first : run;
        const char *difference =
            first->file == run->file ? NULL : difference_between(first->session, run->session);
        if (difference && !force) {
            fail(error, "%s and %s are of %s; --force combines them all the same", first->file,
                 run->file, difference);
            return NULL;
        }
        if (difference)
            notes_add(arena, fleet->notes, "different-studies",
                      "%s and %s are of %s, so a difference between them need not come from the "
                      "hardware.",
                      first->file, run->file, difference);
        Dataset *dataset =
            arena_keep(arena, dataset_from_session(run->session), (GDestroyNotify)dataset_free);
        dataset->host = name_for(arena, distinct, run_index);
        list_add(fleet->datasets, dataset);
    }
    return fleet;
}

static void add_verdict(Fleet *fleet, GHashTable *by_key, HostVerdict verdict)
{
    const Comparison *comparison = verdict.comparison;
    const char *key = arena_printf(fleet->arena, "%s\n%s\n%s\n%s", comparison->cell->label,
                                   comparison->cell->metric, comparison->variant->name,
                                   comparison->baseline->name);
    AcrossHosts *row = g_hash_table_lookup(by_key, key);
    if (!row) {
        row = arena_make(fleet->arena, AcrossHosts);
        *row = (AcrossHosts){.first = comparison,
                             .verdicts = arena_array(fleet->arena, sizeof verdict),
                             .least = verdict,
                             .most = verdict};
        table_put(by_key, key, row);
        list_add(fleet->rows, row);
    }
    g_array_append_val(row->verdicts, verdict);
    row->counts[comparison->verdict]++;
}

/* Welch's test on the pair of hosts that is furthest apart for its noise, allowing for the choice.
 */
static double test_hosts(AcrossHosts *row, double margin)
{
    Estimate widest = {0, 1, NAN};
    guint count = row->verdicts->len;
    for (guint i = 0; i < count; i++) {
        for (guint j = 0; j < count; j++) {
            Estimate low = earned_with_doubts(HOST_VERDICT(row, i)->comparison->earned),
                     high = earned_with_doubts(HOST_VERDICT(row, j)->comparison->earned);
            Estimate gap = {high.value - low.value, hypot(low.error, high.error),
                            fmin(low.df, high.df)};
            if (gap.value > log1p(margin) && gap.value * widest.error > widest.value * gap.error) {
                widest = gap;
                row->least = *HOST_VERDICT(row, i);
                row->most = *HOST_VERDICT(row, j);
            }
        }
    }
    return count < 2 ? (double)NAN
           : isnan(widest.df)
               ? 1
               : stopping_ratio(widest, row->first->cell->sequential).p * count * (count - 1) / 2;
}

static void note_row(Fleet *fleet, const AcrossHosts *row)
{
    const Comparison *least = row->least.comparison, *most = row->most.comparison;
    bool one_layout = least->paired.layouts == 1 || most->paired.layouts == 1;
    if (row->agreement == HOSTS_DIFFER)
        notes_add(fleet->arena, fleet->notes, "hosts-differ",
                  "The hosts really differ on %s: %s against %s gives %s on %s, and %s on %s.%s",
                  row->first->cell->label, row->first->variant->name, row->first->baseline->name,
                  format_change(least->ratio.ratio).text, row->least.host,
                  format_change(most->ratio.ratio).text, row->most.host,
                  one_layout
                      ? " That is on one code layout, whose luck differs between machines too."
                      : "");
}

void fleet_analyse(Fleet *fleet, const Question *question)
{
    fleet->analyses = arena_take_list(fleet->arena, analyse_together(fleet->datasets, question));
    g_autoptr(GHashTable) by_key = g_hash_table_new(g_str_hash, g_str_equal);
    double margin = 0;
    EACH (const Analysis, analysis, fleet->analyses) {
        margin = fmax(margin, analysis->dataset->settings.margin);
        EACH (const Finding, finding, analysis->findings)
            EACH (const Comparison, comparison, finding->comparisons)
                add_verdict(fleet, by_key, (HostVerdict){analysis->dataset->host, comparison});
    }
    g_autofree double *p = g_new(double, fleet->rows->len + 1),
                      *adjusted = g_new(double, fleet->rows->len + 1);
    EACH (AcrossHosts, row, fleet->rows)
        p[row_index] = test_hosts(row, margin);
    holm_adjust(p, adjusted, fleet->rows->len);
    EACH (AcrossHosts, row, fleet->rows) {
        Verdict verdict = row->first->verdict;
        bool unanimous = row->verdicts->len > 1 && verdict != VERDICT_UNCLEAR &&
                         row->counts[verdict] == (int)row->verdicts->len;
        row->agreement = adjusted[row_index] < SIGNIFICANCE ? HOSTS_DIFFER
                         : unanimous                        ? HOSTS_AGREE
                                                            : HOSTS_UNCLEAR;
        note_row(fleet, row);
    }
}
