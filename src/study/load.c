#include "study/load.h"

#include "base/digest.h"
#include "base/files.h"
#include "base/password_files.h"
#include "base/text.h"
#include "study/installed_check.h"
#include "study/passwords.h"
#include "study/section.h"
#include "study/variable_check.h"
#include "study/variant_keys.h"
#include "study/vars_check.h"
#include "study/workload_keys.h"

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
