#include "building/inputs.h"

#include "base/digest.h"
#include "base/files.h"
#include "base/mark.h"
#include "building/file_state.h"
#include "building/work_folder.h"
#include "process/environment.h"

#include <sys/resource.h>

/* A name starts with one of these, or with a FileUse. Messages list them in this order. */
#define GIVEN_VARIABLE '1'
#define GIVEN_OTHER '2'
/* Stands for the baseline's folder, whose name changes with its key. */
#define BASELINE_MARK "@"

enum { NAMED_CHANGES = 3 };

struct Inputs {
    GHashTable *digests; /* by name */
    char *gap;
    char *nonce; /* where there is a gap */
};

Inputs *inputs_new(void)
{
    return g_memdup2(&(Inputs){.digests = table_new()}, sizeof(Inputs));
}

void inputs_free(Inputs *inputs)
{
    if (!inputs)
        return;
    g_hash_table_unref(inputs->digests);
    g_free(inputs->gap);
    g_free(inputs->nonce);
    g_free(inputs);
}

static void add_given(Inputs *inputs, char kind, const char *what, const char *value)
{
    g_autoptr(GChecksum) digest = digest_new();
    digest_text(digest, value);
    g_hash_table_replace(inputs->digests, g_strdup_printf("%c%s", kind, what), digest_key(digest));
}

void inputs_add(Inputs *inputs, const char *what, const char *value)
{
    add_given(inputs, GIVEN_OTHER, what, value);
}

void inputs_add_digest(Inputs *inputs, const char *what, const char *digest)
{
    g_hash_table_replace(inputs->digests, g_strdup_printf("%c%s", GIVEN_OTHER, what),
                         g_strdup(digest));
}

const char *inputs_digest(const Inputs *inputs, const char *what)
{
    g_autofree char *name = g_strdup_printf("%c%s", GIVEN_OTHER, what);
    return g_hash_table_lookup(inputs->digests, name);
}

/* A probe that runs out of memory tells configure that a feature is missing. */
static void add_memory_limits(Inputs *inputs)
{
    struct rlimit space = {0}, data = {0};
    getrlimit(RLIMIT_AS, &space);
    getrlimit(RLIMIT_DATA, &data);
    g_autofree char *limits =
        g_strdup_printf("%ju %ju", (uintmax_t)space.rlim_cur, (uintmax_t)data.rlim_cur);
    if (space.rlim_cur != RLIM_INFINITY || data.rlim_cur != RLIM_INFINITY)
        add_given(inputs, GIVEN_OTHER, "the limit on memory", limits);
}

void inputs_add_variables(Inputs *inputs, GHashTable *environment)
{
    add_memory_limits(inputs);
    g_autoptr(Strings) names = table_sorted_keys(environment);
    EACH (const char, name, names)
        if (!variable_is_address(name))
            add_given(inputs, GIVEN_VARIABLE, name, g_hash_table_lookup(environment, name));
}

static void add_gap(Inputs *inputs, const char *gap)
{
    if (gap && !inputs->gap) {
        inputs->gap = g_strdup(gap);
        inputs->nonce = g_uuid_string_random();
    }
}

static bool is_file_name(const char *name)
{
    return *name == FILE_READ || *name == FILE_LISTED || *name == FILE_LOOKED_AT;
}

static char *state_now(const char *name, Places places)
{
    g_autofree char *path =
        name[1] == *BASELINE_MARK
            ? g_strconcat(places.baseline ? places.baseline : "/", name + 2, NULL)
            : g_strdup(name + 1);
    return file_state(path, (FileUse)*name, places.study_folder, places.work);
}

static void add_file(Inputs *inputs, const Trace *trace, Places places, FileUse use,
                     const char *spelled)
{
    g_autofree char *path = trace_resolve(spelled), *plain = g_canonicalize_filename(spelled, "/");
    const char *in_baseline = path_inside(path, places.baseline);
    if ((!in_baseline && path_is_of_work(path, places.work)) || file_is_volatile(plain) ||
        file_is_volatile(path))
        return;
    /* A database is opened for writing even where it is only read, and mkdir -p tries every folder.
     */
    bool changed = is_file(path) && file_changed_since(path, trace->began);
    if ((use != FILE_LISTED && g_hash_table_contains(trace->written, path) &&
         (changed || !is_file(path))) ||
        (use == FILE_LOOKED_AT && is_file(path) && g_hash_table_contains(trace->opened, spelled)))
        return;
    /* A link may be turned to another file, so it is followed anew each time. */
    bool through_link = !g_str_equal(plain, path) && !path_is_of_work(plain, places.work) &&
                        !path_is_of_work(spelled, places.work);
    g_autofree char *name = in_baseline
                                ? g_strdup_printf("%c" BASELINE_MARK "/%s", use, in_baseline)
                                : g_strdup_printf("%c%s", use, through_link ? spelled : path);
    /* Of a file that was edited meanwhile, the step may have seen either state. */
    if (changed || !g_hash_table_contains(inputs->digests, name))
        g_hash_table_insert(inputs->digests, g_strdup(name),
                            changed ? g_uuid_string_random() : state_now(name, places));
}

void inputs_add_files(Inputs *inputs, const Trace *trace, Places places)
{
    const struct {
        GHashTable *paths;
        FileUse use;
    } sets[] = {{trace->opened, FILE_READ},
                {trace->code, FILE_READ},
                {trace->written, FILE_READ},
                {trace->listed, FILE_LISTED},
                {trace->looked_at, FILE_LOOKED_AT}};
    for (size_t i = 0; i < G_N_ELEMENTS(sets); i++) {
        GHashTableIter iterator;
        g_hash_table_iter_init(&iterator, sets[i].paths);
        for (void *path; g_hash_table_iter_next(&iterator, &path, NULL);)
            add_file(inputs, trace, places, sets[i].use, path);
    }
    add_gap(inputs, trace_gap(trace));
}

void inputs_merge(Inputs *inputs, const Inputs *more)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, more->digests);
    for (void *name, *digest; g_hash_table_iter_next(&iterator, &name, &digest);)
        if (!g_hash_table_contains(inputs->digests, name))
            table_set(inputs->digests, name, digest);
    add_gap(inputs, more->gap);
}

const char *inputs_gap(const Inputs *inputs)
{
    return inputs->gap;
}

/* A file that was sought and not found counts as one that was never sought, since temporary names
 * are new each time. Once it exists, it shows. */
static const char *digest_of(const Inputs *inputs, const char *name)
{
    const char *digest = g_hash_table_lookup(inputs->digests, name);
    return digest ? digest : FILE_MISSING;
}

char *inputs_key(const Inputs *inputs)
{
    g_autoptr(GChecksum) digest = digest_new();
    g_autoptr(Strings) names = table_sorted_keys(inputs->digests);
    EACH (const char, name, names) {
        if (g_str_equal(digest_of(inputs, name), FILE_MISSING))
            continue;
        digest_text(digest, name);
        digest_text(digest, digest_of(inputs, name));
    }
    digest_text(digest, inputs->nonce);
    return digest_key(digest);
}

char *inputs_key_of_contents(const Inputs *inputs)
{
    g_autoptr(Inputs) contents = inputs_new();
    g_autoptr(Strings) names = table_sorted_keys(inputs->digests);
    EACH (const char, name, names) {
        const char *state = digest_of(inputs, name);
        if (*name != FILE_LOOKED_AT || !is_folder(name + 1))
            table_set(contents->digests, file_is_of_system(name + 1) ? state : name, state);
    }
    add_gap(contents, inputs->gap);
    return inputs_key(contents);
}

Strings *inputs_paths(const Inputs *inputs)
{
    Strings *paths = strings_new();
    g_autoptr(Strings) names = table_sorted_keys(inputs->digests);
    EACH (const char, name, names)
        if (is_file_name(name) && name[1] == '/' &&
            (is_folder(name + 1) || (*name == FILE_READ && is_file(name + 1))))
            list_add(paths, g_canonicalize_filename(name + 1, "/"));
    return paths;
}

static char *describe(const char *name)
{
    if (!is_file_name(name))
        return g_strconcat(*name == GIVEN_VARIABLE ? "the variable " : "", name + 1, NULL);
    if (name[1] == *BASELINE_MARK)
        return g_strconcat("the baseline's ", name + strlen("R" BASELINE_MARK "/"), NULL);
    g_autofree char *shown = path_for_people(name + 1);
    return g_strconcat(is_folder(name + 1) ? "the folder " : "the file ", *shown ? shown : ".",
                       NULL);
}

/* Sorts `names`. The user's own files say more than what they led a step to read. */
static char *describe_all(Strings *names)
{
    strings_sort(names);
    g_autoptr(Strings) phrases = strings_new();
    g_autoptr(GHashTable) seen = table_new();
    for (int of_system = 0; of_system <= 1; of_system++) {
        EACH (const char, name, names) {
            bool is_system = is_file_name(name) && file_is_of_system(name + 1);
            char *phrase = is_system == (bool)of_system ? describe(name) : NULL;
            if (phrase && g_hash_table_replace(seen, phrase, NULL))
                strings_add(phrases, phrase);
        }
    }
    if (phrases->len > NAMED_CHANGES) {
        guint more = phrases->len - (NAMED_CHANGES - 1);
        list_truncate(phrases, NAMED_CHANGES - 1);
        strings_addf(phrases, "%u other inputs", more);
    }
    GString *text = g_string_new(NULL);
    EACH (const char, phrase, phrases)
        g_string_append_printf(text, "%s%s",
                               !phrase_index                     ? ""
                               : phrase_index + 1 < phrases->len ? ", "
                                                                 : " and ",
                               phrase);
    return g_string_free(g_string_append(text, " changed"), !phrases->len);
}

static char *describe_gap(const Inputs *inputs)
{
    return g_strdup_printf("buildoff cannot see what it reads: %s", inputs->gap);
}

char *inputs_check_files(const Inputs *inputs, Places places)
{
    if (inputs->gap)
        return describe_gap(inputs);
    g_autoptr(Strings) names = table_sorted_keys(inputs->digests), changed = list_new();
    EACH (const char, name, names) {
        g_autofree char *state = is_file_name(name) ? state_now(name, places) : NULL;
        if (state && !g_str_equal(state, digest_of(inputs, name)))
            list_add(changed, name);
    }
    return describe_all(changed);
}

char *inputs_compare(const Inputs *before, const Inputs *now)
{
    if (before->gap || now->gap)
        return describe_gap(now->gap ? now : before);
    g_autoptr(Strings) names = table_sorted_keys(before->digests),
                       more = table_sorted_keys(now->digests), changed = list_new();
    strings_add_all(names, more);
    EACH (const char, name, names)
        if (!g_str_equal(digest_of(before, name), digest_of(now, name)))
            list_add(changed, name);
    return describe_all(changed);
}

/* Paths are escaped, since they need not be UTF-8. */
json_t *inputs_to_json(const Inputs *inputs)
{
    json_t *digests = json_object();
    g_autoptr(Strings) names = table_sorted_keys(inputs->digests);
    EACH (const char, name, names) {
        g_autofree char *escaped = g_strescape(name, NULL);
        json_set(digests, escaped, json_text(digest_of(inputs, name)));
    }
    return json_pack("{so so}", "gap", json_text(inputs->gap), "digests", digests);
}

Inputs *inputs_from_json(const json_t *object)
{
    Inputs *inputs = inputs_new();
    g_autoptr(GHashTable) digests = json_get_table(object, "digests");
    g_autoptr(Strings) names = table_sorted_keys(digests);
    EACH (const char, name, names)
        if (strlen(name) > 1)
            g_hash_table_replace(inputs->digests, g_strcompress(name),
                                 g_strdup(g_hash_table_lookup(digests, name)));
    add_gap(inputs, json_get_text(object, "gap"));
    return inputs;
}

/* It only serves messages, so a failure to write is none of the step's. */
Inputs *inputs_remember(const Inputs *inputs, const char *work, const char *subject)
{
    g_autoptr(GChecksum) digest = digest_new();
    digest_text(digest, subject);
    g_autofree char *name = digest_key(digest), *folder = path_join(work, WORK_LATEST),
                    *path = path_join(folder, name);
    g_autoptr(json_t) before = json_load_file(path, 0, NULL), now = inputs_to_json(inputs);
    if (!json_equal(before, now) && marked_folder_use(folder, NULL))
        json_save(path, now, NULL);
    return before ? inputs_from_json(before) : NULL;
}
