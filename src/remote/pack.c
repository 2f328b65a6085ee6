#include "remote/pack.h"

#include "base/digest.h"
#include "base/disk.h"
#include "base/files.h"
#include "base/mark.h"
#include "base/password_files.h"
#include "base/progress.h"
#include "base/seal.h"
#include "building/source.h"
#include "building/unpack.h"
#include "building/work_folder.h"
#include "git/trees.h"
#include "process/tool.h"

#include <stdio.h>

#define TOP "buildoff-study"
#define STUDY_FILE "buildoff.yaml"
#define FINGERPRINT_FILE ".fingerprint"

static const char instructions[] =
    "This is a study for buildoff. It builds a program in several ways, and measures them.\n\n"
    "It runs commands as you: read buildoff.yaml, and what that names in files/, first. Then, "
    "here:\n\n"
    "    buildoff run\n\n"
    "Send back .buildoff/results.jsonl. It holds the study, the numbers, the ends of any error\n"
    "messages, and this machine's name, CPU, system and compilers.\n";

static bool add_files(const Study *study, Recipient recipient, const Strings *excluded,
                      const char *top, json_t *manifest, GError **error)
{
    g_autofree char *files = path_join(top, "files"),
                    *common = pack_copy_files(study, recipient, excluded, files, error);
    if (!common)
        return false;
    g_autoptr(GHashTable) moved = table_new();
    g_autoptr(Strings) written = table_sorted_keys(study->written_paths);
    EACH (const char, text, written) {
        const char *inside = path_inside(g_hash_table_lookup(study->written_paths, text), common);
        if (inside)
            g_hash_table_insert(moved, g_strdup(text), path_join("files", inside));
    }
    g_autofree char *folder = path_join("files", path_inside(study->folder, common));
    json_set(manifest, "folder", json_text(folder));
    json_set(manifest, "paths", json_table(moved));
    return true;
}

/* The other side gets no repository. */
static bool add_revisions(const Study *study, const Strings *excluded, const char *top,
                          json_t *manifest, GError **error)
{
    g_autoptr(GHashTable) revisions = table_new();
    EACH (const Variant, variant, study->variants) {
        if (!variant->build.ref || g_hash_table_contains(revisions, variant->build.ref))
            continue;
        g_autofree char *relative = g_strdup_printf("revisions/%u", g_hash_table_size(revisions)),
                        *target = path_join(top, relative);
        table_set(revisions, variant->build.ref, relative);
        if (!folder_make(target, error) ||
            !source_check_out(study, variant->build.ref, excluded, target, NULL, error))
            return false;
        /* The revision's own copy of the study may hold passwords that it no longer has. */
        const char *inside = path_inside(study->path, study->source);
        g_autofree char *copy = inside ? path_resolve(inside, target) : NULL;
        if (copy && path_inside(copy, target) && !tree_remove(copy, error))
            return false;
    }
    json_set(manifest, "revisions", json_table(revisions));
    return true;
}

static void add_tags(const Study *study, const char *baseline, json_t *manifest)
{
    g_autofree char *tags = source_tags(study, baseline);
    json_set(manifest, "tags", json_text(tags));
}

static void add_commits(const Study *study, const Strings *excluded, json_t *manifest)
{
    json_t *commits = json_object();
    EACH (const Variant, variant, study->variants) {
        const char *ref = variant->build.ref;
        bool dirty = false;
        if (json_object_get(commits, ref ? ref : ""))
            continue;
        g_autofree char *commit = source_commit(study, ref, excluded, &dirty);
        json_set(commits, ref ? ref : "", json_text(commit));
        if (!variant_index)
            add_tags(study, commit, manifest);
        if (!ref)
            json_set(manifest, "dirty", json_boolean(dirty));
    }
    json_set(manifest, "commits", commits);
}

static bool add_range(const Study *study, const Strings *excluded, const Strings *commits,
                      const char *top, json_t *manifest, GError **error)
{
    g_autoptr(GHashTable) trees = table_new();
    g_autofree char *repository = path_join(top, PACK_REPOSITORY);
    g_autoptr(Strings) kept = source_untracked_kept(study, excluded, error);
    if (!kept || !git_pack_trees(study->source, commits, repository, trees, error))
        return false;
    add_tags(study, AT(commits, 0), manifest);
    json_set(manifest, "kept", json_strings(kept));
    json_set(manifest, "trees", json_table(trees));
    return true;
}

/* Call it once the other files are there, since it takes the passwords out of those too. */
static bool add_study(const Study *study, Recipient recipient, const char *top, json_t *manifest,
                      GError **error)
{
    enum { MOST_NAMED = 8 };
    g_autofree char *path = path_join(top, STUDY_FILE);
    if (recipient == FOR_OWN_HOSTS)
        return file_write(path, study->text, -1, error);
    g_autoptr(Strings) asked = strings_new(), variables = strings_new();
    g_autofree char *text = passwords_blank(study->text, asked, variables);
    g_autoptr(Strings) files = password_files_blank(top, asked, variables, error);
    if (!files)
        return false;
    json_set(manifest, "passwords", json_strings(variables));
    json_set(manifest, "password_files", json_strings(files));
    g_autofree char *names = strings_join(variables, ", "),
                    *list = strings_join_some(files, MOST_NAMED);
    if (*list)
        progress(PROGRESS_STEP, "a password was also taken out of %s", list);
    if (*names)
        progress(PROGRESS_WARNING,
                 "the pack holds none of the study's passwords; whoever runs it must set %s",
                 names);
    return file_write(path, text, -1, error);
}

static bool hand_over(const char *made, const char *output, GError **error)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(made, false, error);
    return file && sealed_file_write(output, g_mapped_file_get_contents(file),
                                     g_mapped_file_get_length(file), error);
}

bool pack_write(const Study *study, Recipient recipient, const Strings *commits, const char *work,
                const char *output, GError **error)
{
    progress(PROGRESS_STATUS, "packing the study");
    g_autofree char *scratch = path_join(work, WORK_SCRATCH, "pack"),
                    *top = path_join(scratch, TOP), *tar = path_resolve(output, NULL),
                    *made = path_join(scratch, "made.tar.gz");
    g_autofree char *manifest_path = path_join(top, PACK_MANIFEST),
                    *readme = path_join(top, "README");
    g_autoptr(Strings) excluded = strings_new();
    strings_add(excluded, work);
    strings_add(excluded, tar);
    strings_add(excluded, study->path);
    g_autoptr(json_t) manifest = json_pack("{ss si}", "format", "buildoff-pack", "version", 1);
    g_autoptr(Command) command =
        command_new("tar", "--create", "--gzip", "--force-local", "--owner=0", "--group=0",
                    "--numeric-owner", "--file", made, TOP, NULL);
    replace_text(&command->folder, g_strdup(scratch));
    add_commits(study, excluded, manifest);
    bool written = marked_folder_reset(scratch, error) && folder_make(top, error) &&
                   add_files(study, recipient, excluded, top, manifest, error) &&
                   (commits ? add_range(study, excluded, commits, top, manifest, error)
                            : add_revisions(study, excluded, top, manifest, error)) &&
                   add_study(study, recipient, top, manifest, error) &&
                   file_write(readme, instructions, -1, error) &&
                   json_save(manifest_path, manifest, error) &&
                   tool_read(command, NULL, NULL, error) && hand_over(made, output, error);
    return marked_folder_remove(scratch, written ? error : NULL) && written;
}

bool is_pack(const char *path)
{
    char magic[2];
    return is_file(path) && file_peek(path, 0, magic, sizeof magic) == sizeof magic &&
           memcmp(magic, "\x1f\x8b", sizeof magic) == 0;
}

char *pack_open(const char *pack, const char *folder, GError **error)
{
    g_autofree char *tar = path_resolve(pack, NULL), *fingerprint = fingerprint_of(pack),
                    *incoming = g_strconcat(folder, ".XXXXXX", NULL);
    if (!g_mkdtemp_full(incoming, 0777) && !fail_errno(error, "cannot make %s", folder))
        return NULL;
    g_autofree char *parent = g_path_get_dirname(folder);
    disk_watch(parent);
    g_autofree char *top = unpack_tarball(tar, incoming, error),
                    *manifest = top ? path_join(top, PACK_MANIFEST) : NULL,
                    *mark = top ? path_join(top, FINGERPRINT_FILE) : NULL;
    bool opened = top &&
                  (is_file(manifest) || fail(error, "%s was not made by 'buildoff pack'", pack)) &&
                  file_write(mark, fingerprint, -1, error) &&
                  (rename(top, folder) == 0 || fail_errno(error, "cannot make %s", folder));
    tree_remove(incoming, NULL);
    return opened ? path_join(folder, STUDY_FILE) : NULL;
}

char *pack_open_here(const char *pack, GError **error)
{
    const char *name = path_name(pack);
    g_autofree char *folder = g_strdup_printf("%.*s%s", (int)strcspn(name, "."), name,
                                              *name != '.' && strchr(name, '.') ? "" : "-unpacked");
    g_autofree char *mark = path_join(folder, FINGERPRINT_FILE),
                    *fingerprint = fingerprint_of(pack), *earlier = file_text(mark);
    if (g_strcmp0(earlier, fingerprint) == 0)
        return path_join(folder, STUDY_FILE);
    if (path_exists(folder)) {
        fail(error, "cannot unpack %s, since %s is in the way", pack, folder);
        return NULL;
    }
    g_autofree char *study = pack_open(pack, folder, error);
    if (!study)
        return NULL;
    progress(PROGRESS_STEP, "unpacked into %s; the results go to %s/.buildoff/results.jsonl",
             folder, folder);
    return g_steal_pointer(&study);
}
