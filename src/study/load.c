#include "study/load.h"

#include "base/digest.h"
#include "base/files.h"
#include "base/password_files.h"
#include "base/text.h"
#include "study/installed_check.h"
#include "study/passwords.h"
#include "study/variable_check.h"
#include "study/variant_keys.h"
#include "study/vars_check.h"
#include "study/workload_keys.h"

enum { MAX_STUDY_BYTES = 1 << 20, MAX_ENTRIES = 1000 };

static const char default_variants[] = "{default: {}, O3: {flags: -O3}, lto: {lto: true}, "
                                       "pgo: {pgo: true}, lto+pgo: {lto: true, pgo: true}}";

static bool read_settings(const Reader *reader, const Node *node, void *place, GError **error)
{
    if (!expect_map(node, "measure", error))
        return false;
    g_autoptr(Strings) names = strings_new();
    for (const SettingKey *key = setting_keys; key->name; key++)
        strings_add(names, key->name);
    EACH (const Entry, entry, node->entries) {
        const char *text = NULL;
        if (!expect_name(entry->key, names, "key", error) ||
            !read_text(reader, entry->value, &text, error))
            return false;
        for (const SettingKey *key = setting_keys; key->name; key++)
            if (g_str_equal(key->name, entry->name) && !key->parse(place, text, error))
                return node_blame(entry->value, error);
    }
    return true;
}

static bool read_held_out(const Reader *reader, const Node *node, void *place, GError **error)
{
    NodeList *items = node_texts(reader, node, error);
    for (guint i = 0; items && i < items->len; i++)
        if (!expect_name(AT(items, i), reader->workload_names, "workload", error))
            return false;
    return items && read_texts(reader, node, place, error);
}

static const StudyKey tune_fields[] = {
    {"add", read_texts, offsetof(TuneSpec, add)},
    {"fix", read_texts, offsetof(TuneSpec, fix)},
    {"forbid", read_texts, offsetof(TuneSpec, forbid)},
    {"hold_out", read_held_out, offsetof(TuneSpec, hold_out)},
    {"max_loss", read_percentage, offsetof(TuneSpec, max_loss)},
    {0},
};

static const StudyKey study_fields[] = {
    {"source", read_path, offsetof(Study, source)},
    {"configure", read_text, offsetof(Study, configure)},
    {"build", read_text, offsetof(Study, build)},
    {"check", read_text, offsetof(Study, check)},
    {"cc", read_text, offsetof(Study, cc)},
    {"cxx", read_text, offsetof(Study, cxx)},
    {"keep", read_texts, offsetof(Study, keep)},
    {"measure", read_settings, offsetof(Study, settings)},
    {"variants", NULL, 0},
    {"workloads", NULL, 0},
    {"tune", NULL, 0},
    {0},
};

/* Adds the `vars` of `parent` to `merged`, but for the names in `taken`, which a nearer variant has
 * set. Returns whether the merging goes on: a `vars` with no value drops all that is further up. */
static bool merge_vars(Node *merged, GHashTable *taken, const Node *parent)
{
    const Node *vars = node_get(parent, "vars");
    for (guint i = 0; vars && i < vars->entries->len; i++) {
        const Entry *variable = AT(vars->entries, i);
        if (g_hash_table_insert(taken, g_strdup(variable->name), NULL)) {
            list_add(merged->entries, variable);
            merged->weight += variable->value->weight;
        }
    }
    return !vars || vars->kind == NODE_MAP;
}

/* Other keys replace the inherited one whole, but `vars` are inherited one by one. `keys` is what
 * `inherit` made of `own`, and so the chain of `like` is known to end. */
static void inherit_vars(Arena *arena, const Node *section, const Node *own, Node *keys)
{
    const Entry *nearest = FIND(keys->entries, name, "vars");
    if (!nearest || nearest->value->kind != NODE_MAP)
        return;
    Node *merged = arena_make(arena, Node);
    *merged = *nearest->value;
    merged->entries = arena_list(arena);
    merged->weight = 1;
    g_autoptr(GHashTable) taken = table_new();
    while (merge_vars(merged, taken, own) && node_get(own, "like"))
        own = node_get(section, node_get(own, "like")->text);
    Entry *entry = arena_make(arena, Entry);
    *entry = (Entry){nearest->name, nearest->key, merged};
    list_remove(keys->entries, nearest);
    list_add(keys->entries, entry);
}

/* `entry` with the keys that it inherits through `like`. */
static Entry *inherit(Arena *arena, const Node *section, const Entry *entry, const char *what,
                      GError **error)
{
    static const char *const never_inherited[] = {"against", "measure", NULL};
    if (!expect_map(entry->value, arena_printf(arena, "the %s '%s'", what, entry->name), error))
        return NULL;
    Node *keys = arena_make(arena, Node);
    *keys = *entry->value;
    keys->kind = NODE_MAP;
    keys->entries = arena_list(arena);
    list_extend(keys->entries, entry->value->entries);

    guint steps = 0;
    for (const Node *like = node_get(entry->value, "like"); like; steps++) {
        const Node *parent = node_get(section, like->text);
        if (!parent) {
            expect_name(like, arena_take_list(arena, TEXTS_OF(section->entries, name)), what,
                        error);
            return NULL;
        }
        if (steps >= section->entries->len) {
            node_fail(node_get(entry->value, "like"), error,
                      "'like' goes round in a cycle from '%s'", entry->name);
            return NULL;
        }
        for (guint i = 0; parent->kind == NODE_MAP && i < parent->entries->len; i++) {
            const Entry *key = AT(parent->entries, i);
            if (!node_get(keys, key->name) && !g_strv_contains(never_inherited, key->name))
                list_add(keys->entries, key);
        }
        like = node_get(parent, "like");
    }
    inherit_vars(arena, section, entry->value, keys);
    Entry *resolved = arena_make(arena, Entry);
    *resolved = (Entry){entry->name, entry->key, keys};
    return resolved;
}

static EntryList *resolve_section(Arena *arena, const Node *section, const char *what,
                                  GError **error)
{
    if (!expect_map(section, arena_printf(arena, "%ss", what), error))
        return NULL;
    if (!section->entries->len || section->entries->len > MAX_ENTRIES) {
        node_fail(section, error, "there must be at least one %s, and at most %d", what,
                  MAX_ENTRIES);
        return NULL;
    }
    EntryList *entries = arena_list(arena);
    size_t weight = 0;
    EACH (const Entry, entry, section->entries) {
        Entry *resolved = inherit(arena, section, entry, what, error);
        if (!resolved)
            return NULL;
        EACH (const Entry, key, resolved->value->entries)
            weight += key->value->weight;
        if (weight > MAX_VALUES) {
            node_fail(entry->key, error,
                      "more than the limit of %d values, with 'like' spelled out", MAX_VALUES);
            return NULL;
        }
        list_add(entries, resolved);
    }
    return entries;
}

static bool read_study(Reader *reader, Arena *scratch, const Node *root, GError **error)
{
    Study *study = reader->study;
    if (!read_fields(reader, root, study_fields, "the study", study, error))
        return false;
    const Node *variant_section = node_get(root, "variants"),
               *workload_section = node_get(root, "workloads");
    if (!workload_section)
        return node_fail(root, error,
                         "the study needs 'workloads', with at least one command to run");
    if (!variant_section || variant_section->kind == NODE_NOTHING)
        variant_section = document_parse(scratch, root->file,
                                         study->build ? default_variants : "{default: {}}", NULL);
    EntryList *variants = resolve_section(scratch, variant_section, "variant", error);
    EntryList *workloads =
        variants ? resolve_section(scratch, workload_section, "workload", error) : NULL;
    if (!workloads)
        return false;

    reader->variant_names = arena_take_list(study->arena, TEXTS_OF(variants, name));
    reader->workload_names = arena_take_list(study->arena, TEXTS_OF(workloads, name));
    EACH (const Entry, entry, variants)
        if (!read_variant(reader, entry, error))
            return false;
    bool measures = false;
    uint64_t cases = 0;
    EACH (const Entry, entry, workloads) {
        if (!read_workload(reader, entry, error))
            return false;
        const Workload *workload = AT(study->workloads, entry_index);
        uint64_t combinations = 1;
        EACH (const Sweep, sweep, workload->sweeps)
            combinations *= sweep->values->len;
        if ((cases += combinations) > MAX_COMBINATIONS)
            return node_fail(
                entry->key, error,
                "more than the limit of %d combinations of parameters, over all workloads",
                MAX_COMBINATIONS);
        measures |= workload->measure != NO;
    }
    if (!study->build && !check_no_build_keys(root, variants, error))
        return false;
    if (!measures)
        return node_fail(workload_section, error,
                         "every workload has 'measure: false', so there is nothing to measure");
    const Node *tune = node_get(root, "tune");
    return (!tune || read_fields(reader, tune, tune_fields, "tune", &study->tune, error)) &&
           check_vars(study, variants, workloads, error) &&
           check_variables(study, variants, workloads, error);
}

static bool read_packed_paths(const json_t *manifest, const char *key, const char *top,
                              GHashTable *paths, GError **error)
{
    g_autoptr(GHashTable) given = json_get_table(manifest, key);
    g_autoptr(Strings) names = table_sorted_keys(given);
    EACH (const char, name, names) {
        g_autofree char *path = path_resolve(g_hash_table_lookup(given, name), top);
        if (!path_inside(path, top))
            return fail(error, "%s/" PACK_MANIFEST " leads out of its folder, to %s", top, path);
        table_set(paths, name, path);
    }
    return true;
}

static bool fill_in_passwords(Study *study, const json_t *manifest, const char *top, GError **error)
{
    g_autoptr(Strings) names = json_get_strings(manifest, "passwords"),
                       files = json_get_strings(manifest, "password_files");
    EACH (const char, name, names)
        if (!g_str_has_prefix(name, PASSWORD_VARIABLE) || !g_getenv(name))
            return fail(error, "set the variable %s to the password that %s needs in its place",
                        name, study->path);
    study->text = arena_take_text(study->arena, passwords_fill_in(study->text, names));
    EACH (const char, file, files) {
        g_autofree char *path = path_resolve(file, top);
        if (path_inside(path, top) && !password_file_fill_in(path, names, error))
            return false;
    }
    return true;
}

static bool read_manifest(Study *study, GError **error)
{
    const char *top = study->folder;
    g_autofree char *path = path_join(top, PACK_MANIFEST);
    g_autoptr(json_t) manifest = json_load_file(path, 0, NULL);
    if (!path_exists(path))
        return true;
    const char *folder = json_get_text(manifest, "folder");
    study->source = study->folder =
        arena_take_text(study->arena, path_resolve(folder ? folder : "..", top));
    study->commits = arena_take_table(study->arena, json_get_table(manifest, "commits"));
    study->packed = true;
    study->tags = arena_text(study->arena, json_get_text(manifest, "tags"));
    study->untracked_kept = arena_take_list(study->arena, json_get_strings(manifest, "kept"));
    study->dirty = json_get_bool(manifest, "dirty");
    study->trees = arena_take_table(study->arena, json_get_table(manifest, "trees"));
    if (json_object_get(manifest, "trees"))
        study->repository = arena_take_text(study->arena, path_join(top, PACK_REPOSITORY));
    return ((json_get_int(manifest, "version", 0) == 1 && path_inside(study->folder, top)) ||
            fail(error, "%s is damaged, or needs a newer buildoff", path)) &&
           fill_in_passwords(study, manifest, top, error) &&
           read_packed_paths(manifest, "paths", top, study->written_paths, error) &&
           read_packed_paths(manifest, "revisions", top, study->revisions, error);
}

static char *digest_question(const Node *root)
{
    static const char *const keys[] = {"configure", "build", "cc", "cxx", "variants", "workloads"};
    g_autoptr(GChecksum) digest = digest_new();
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        const Node *node = node_get(root, keys[i]);
        digest_text(digest, keys[i]);
        if (node)
            node_digest(node, digest);
    }
    return digest_key(digest);
}

Study *study_load(const char *path, const MetricList *tools, GError **error)
{
    g_autoptr(Study) study = study_new();
    g_autoptr(Arena) scratch = arena_new();
    study->text = arena_take_text(study->arena, text_read(path, MAX_STUDY_BYTES, error));
    g_autofree char *folder = g_path_get_dirname(path);
    study->source = study->folder = arena_take_text(study->arena, path_resolve(folder, NULL));
    study->path = arena_take_text(study->arena, path_join(study->folder, path_name(path)));
    if (!study->text || !read_manifest(study, error))
        return NULL;
    study_learn_passwords(study->text);
    const Node *root = document_parse(scratch, path, study->text, error);
    Reader reader = {.study = study, .tools = tools};
    if (!root || !read_study(&reader, scratch, root, error))
        return NULL;
    study->digest = arena_take_text(study->arena, digest_question(root));
    return g_steal_pointer(&study);
}

static const char *text_of(const Node *map, const char *key)
{
    const Node *node = node_get(map, key);
    return node && node->kind == NODE_TEXT ? node->text : NULL;
}

StudyText study_read_commands(Arena *arena, const char *text)
{
    const Node *root = text && strlen(text) <= MAX_STUDY_BYTES
                           ? document_parse(arena, "", text, NULL)
                           : NULL,
               *section = node_get(root, "workloads");
    StudyText study = {text_of(root, "configure"), text_of(root, "build"), arena_list(arena)};
    const EntryList *entries = section ? resolve_section(arena, section, "workload", NULL) : NULL;
    for (guint i = 0; entries && i < entries->len; i++) {
        const Node *keys = AT(entries, i)->value;
        WorkloadText *workload = arena_make(arena, WorkloadText);
        *workload = (WorkloadText){AT(entries, i)->name,
                                   text_of(keys, "setup"),
                                   text_of(node_get(keys, "server"), "start"),
                                   text_of(keys, "prepare"),
                                   text_of(keys, "run"),
                                   text_of(keys, "copies"),
                                   text_of(keys, "input")};
        list_add(study.workloads, workload);
    }
    return study;
}
