#include "building/profile_saves.h"

#include "base/files.h"

#include <errno.h>
#include <math.h>
#include <sys/stat.h>

/* A child that another project's library turns into a new program at once has counted nothing. */
#define BRIEF_NS INT64_C(5000000)
enum { MOST_CAUSES = 5 };

typedef struct {
    int64_t cpu_ns;
    int signal; /* as in TRACE_END */
} End;

bool profile_saves_make(const Recipe *recipe, GError **error)
{
    g_autofree char *path = recipe_path(recipe, BUILD_SAVES),
                    *zeros = g_malloc0(sizeof(ProfileSaves));
    /* Not sparse, since writing to a hole on a full disk is a fatal signal. */
    return file_write(path, zeros, sizeof(ProfileSaves), error) &&
           (chmod(path, 0666) == 0 || fail_errno(error, "cannot open up %s", path));
}

/* From each process to an array of its Ends. */
static GHashTable *read_ends(const Trace *trace)
{
    GHashTable *ends = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    g_autoptr(Strings) texts = table_sorted_keys(trace->ends);
    EACH (const char, text, texts) {
        char *rest = NULL;
        void *process = GINT_TO_POINTER(g_ascii_strtoll(text, &rest, 10));
        End end = {.cpu_ns = g_ascii_strtoll(rest, &rest, 10)};
        end.signal = (int)g_ascii_strtoll(rest, NULL, 10);
        if (!g_hash_table_contains(ends, process))
            g_hash_table_insert(ends, process, g_array_new(false, false, sizeof(End)));
        g_array_append_val(g_hash_table_lookup(ends, process), end);
    }
    return ends;
}

/* The first after the slot was taken; NULL if none was seen. */
static const End *end_of(GHashTable *ends, const SaveSlot *slot)
{
    const GArray *all = g_hash_table_lookup(ends, GINT_TO_POINTER(slot->process));
    const End *first = NULL;
    for (guint i = 0; all && i < all->len; i++) {
        const End *end = &g_array_index(all, End, i);
        if (end->cpu_ns > slot->began_ns && (!first || end->cpu_ns < first->cpu_ns))
            first = end;
    }
    return first;
}

static char *describe(const SaveSlot *slot, const End *end)
{
    g_autofree char *name =
        g_utf8_make_valid(slot->name, (gssize)strnlen(slot->name, sizeof slot->name));
    const char *signal = end && end->signal > 0 ? sigabbrev_np(end->signal) : NULL;
    if (slot->write_errno == EBADF || slot->write_errno == EPIPE)
        return g_strdup_printf("%s could not write them", name);
    if (slot->write_errno)
        return g_strdup_printf("%s could not write them (%s)", name, g_strerror(slot->write_errno));
    if (signal)
        return g_strdup_printf("%s was killed by SIG%s", name, signal);
    return g_strdup_printf("%s %s", name,
                           !end                        ? "was killed, or ran another program"
                           : end->signal == TRACE_EXEC ? "ran another program"
                                                       : "ended without writing them here");
}

bool profile_saves_read(const Recipe *recipe, const Trace *trace, ProfileLoss *loss, GError **error)
{
    g_autofree char *path = recipe_path(recipe, BUILD_SAVES);
    g_autofree ProfileSaves *saves = g_new(ProfileSaves, 1);
    if (file_peek(path, 0, (char *)saves, sizeof *saves) != sizeof *saves)
        return fail(error, "cannot read %s", path);
    g_autoptr(GHashTable) ends = read_ends(trace), counted = g_hash_table_new(NULL, NULL);
    g_autoptr(Strings) causes = strings_new();
    int lost = saves->without_slot, unmeasured = lost;
    double lost_ns = 0;
    for (const SaveSlot *slot = saves->slots; slot < saves->slots + SAVE_SLOTS; slot++) {
        const End *end = slot->process ? end_of(ends, slot) : NULL;
        int64_t ended_ns = slot->write_errno ? slot->failed_ns : end ? end->cpu_ns : slot->began_ns;
        bool harmless = !slot->write_errno && end && end->signal == TRACE_EXEC &&
                        ended_ns - slot->began_ns < BRIEF_NS;
        if (!slot->process || harmless ||
            !g_hash_table_add(counted, GINT_TO_POINTER(slot->process)))
            continue;
        g_autofree char *cause = describe(slot, end);
        if (causes->len < MOST_CAUSES)
            strings_include(causes, cause);
        lost++;
        unmeasured += !end && !slot->write_errno;
        lost_ns += (double)(ended_ns - slot->began_ns);
    }
    *loss = (ProfileLoss){0};
    if (!lost)
        return true;
    loss->share = lost_ns / fmax(1, lost_ns + (double)saves->saved_ns);
    g_autofree char *list = strings_join(causes, "; "),
                    *size = unmeasured == lost
                                ? g_strdup("an unknown share")
                                : g_strdup_printf("%s%.1f%%", unmeasured ? "at least " : "",
                                                  100 * loss->share);
    loss->description =
        g_strdup_printf("%d of %" G_GINT64_FORMAT " training processes, with %s of the "
                        "CPU time, lost their counts: %s",
                        lost, lost + (int64_t)saves->saved_processes, size, list);
    return true;
}
