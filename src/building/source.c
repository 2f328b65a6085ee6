#include "building/source.h"

#include "base/digest.h"
#include "base/files.h"
#include "base/mark.h"
#include "base/overhead.h"
#include "building/unpack.h"
#include "git/repository.h"
#include "git/stand_in.h"
#include "git/trees.h"
#include "helper/protocol.h"
#include "process/interrupt.h"
#include "process/tool.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* A link within the source must stay within the copy, and one that leaves it must still arrive. */
static char *link_target(const char *root, const char *entry)
{
    g_autofree char *path = path_join(root, entry), *absolute = link_destination(path, path);
    const char *inside = absolute ? path_inside(absolute, root) : NULL;
    if (!inside)
        return g_steal_pointer(&absolute);
    g_autofree char *written = g_file_read_link(path, NULL);
    return written && !g_path_is_absolute(written) && !g_str_has_prefix(written, "../")
               ? g_steal_pointer(&written)
               : link_text_between(entry, inside);
}

static Strings *linked_folders(const char *root, const Listing *listing)
{
    Strings *folders = strings_new();
    EACH (const char, entry, listing->entries) {
        g_autofree char *target = link_target(root, entry);
        if (target && g_path_is_absolute(target) && is_folder(target))
            list_add(folders, path_resolve(target, NULL));
    }
    return folders;
}

static bool digest_entries(GChecksum *digest, const char *root, const Listing *listing,
                           GError **error)
{
    EACH (const char, entry, listing->entries) {
        if (g_str_has_suffix(entry, "/"))
            continue;
        g_autofree char *path = path_join(root, entry), *target = link_target(root, entry);
        digest_text(digest, entry);
        digest_text(digest, target);
        digest_number(digest, !target && g_file_test(path, G_FILE_TEST_IS_EXECUTABLE));
        if (target && g_path_is_absolute(target) && is_folder(target)) {
            g_autoptr(Strings) files = tree_list(target);
            EACH (const char, file, files) {
                g_autofree char *outside = path_join(target, file),
                                *fingerprint = fingerprint_of(outside);
                digest_text(digest, fingerprint);
            }
        } else if (!interrupt_check(error) ||
                   ((!target || (g_path_is_absolute(target) && is_file(path))) &&
                    !digest_file(digest, path, error))) {
            return false;
        }
    }
    return true;
}

/* What `target` holds already stays. */
static bool add_entries(const char *root, const Listing *listing, const char *target,
                        GError **error)
{
    if (!folder_make(target, error))
        return false;
    EACH (const char, entry, listing->entries) {
        g_autofree char *from = path_join(root, entry), *to = path_join(target, entry);
        bool folder = g_str_has_suffix(entry, "/");
        g_autofree char *link = folder ? NULL : link_target(root, entry);
        if (!folder)
            unlink(to);
        if (link && !link_make(link, to, error))
            return false;
        if (!interrupt_check(error) ||
            (!link && !(folder ? folder_make(to, error) : file_copy(from, to, error))))
            return false;
    }
    return true;
}

static bool copy_entries(const char *root, const Listing *listing, const char *target,
                         GError **error)
{
    return tree_remove(target, error) && add_entries(root, listing, target, error);
}

bool copy_as_source(const Study *study, const char *path, const Strings *excluded, bool use_git,
                    const char *target, GError **error)
{
    if (!is_folder(path))
        return tree_remove(target, error) && file_copy_into_folders(path, target, error);
    g_auto(Listing) listing = {0};
    return listing_make(&listing, study, path, excluded, use_git, error) &&
           add_entries(path, &listing, target, error);
}

static char *hash_entries(const char *root, const Listing *listing, GError **error)
{
    g_autoptr(GChecksum) digest = digest_new();
    return digest_entries(digest, root, listing, error) ? digest_key(digest) : NULL;
}

static void place_snapshot(Source *source, const char *sources)
{
    replace_text(&source->folder, path_join(sources, source->hash));
    replace_text(&source->snapshot, path_join(source->folder, BUILD_TREE));
}

/* The snapshot is named after what was really copied, in case a file changed meanwhile. */
static bool make_snapshot(Source *source, const char *root, const char *sources, GError **error)
{
    g_autofree char *incoming = path_join(sources, "being-copied"),
                    *tree = path_join(incoming, BUILD_TREE);
    if (!marked_folder_reset(incoming, error) || !add_entries(root, &source->listing, tree, error))
        return false;
    replace_text(&source->hash, hash_entries(tree, &source->listing, error));
    if (!source->hash)
        return false;
    place_snapshot(source, sources);
    return marked_folder_rename(incoming, source->folder, error);
}

Strings *source_untracked_kept(const Study *study, const Strings *excluded, GError **error)
{
    if (study->packed || !study->keep->len)
        return strings_copy(study->untracked_kept);
    g_auto(Listing) listing = {0};
    if (!listing_make(&listing, study, study->source, excluded, true, error))
        return NULL;
    g_autoptr(GHashTable) tracked = git_tracked(study->source);
    Strings *kept = strings_new();
    EACH (const char, entry, listing.entries)
        if (!g_str_has_suffix(entry, "/") && study_keeps(study, entry) &&
            !g_hash_table_contains(tracked, entry))
            strings_add(kept, entry);
    return kept;
}

/* A revision's own file of the same name stays, as it would in a checkout. */
static bool add_kept(const Study *study, const Strings *excluded, const char *target,
                     GError **error)
{
    g_autoptr(Strings) kept = source_untracked_kept(study, excluded, error);
    g_auto(Listing) lacking = {.entries = strings_new()};
    for (guint i = 0; kept && i < kept->len; i++) {
        g_autofree char *path = path_resolve(AT(kept, i), target),
                        *folder = g_path_get_dirname(AT(kept, i));
        if (path_exists(path) || !path_inside(path, target))
            continue;
        strings_addf(lacking.entries, "%s/", folder);
        strings_add(lacking.entries, AT(kept, i));
    }
    return kept && add_entries(study->source, &lacking, target, error);
}

/* So that make does not try to regenerate files such as configure. */
static void give_all_one_time(const char *folder)
{
    struct timespec now = {.tv_sec = time(NULL) - 1}, times[] = {now, now};
    g_autoptr(Strings) files = tree_list(folder);
    EACH (const char, file, files) {
        g_autofree char *path = path_join(folder, file);
        utimensat(AT_FDCWD, path, times, AT_SYMLINK_NOFOLLOW);
    }
}

bool source_check_out(const Study *study, const char *ref, const Strings *excluded,
                      const char *target, Strings *empty, GError **error)
{
    const char *packed = g_hash_table_lookup(study->revisions, ref);
    g_autoptr(Strings) nothing = strings_new();
    if (packed)
        return copy_as_source(study, packed, nothing, false, target, error);
    if (!(study->repository
              ? git_check_out_packed(study->repository, study->trees, ref, target, empty, error)
              : git_check_out(study->source, ref, target, empty, error)) ||
        !add_kept(study, excluded, target, error))
        return false;
    give_all_one_time(target);
    return true;
}

char *source_commit(const Study *study, const char *ref, const Strings *excluded, bool *dirty)
{
    *dirty = !ref && study->dirty;
    if (ref && study->repository)
        return g_strdup(ref);
    if (g_hash_table_contains(study->commits, ref ? ref : ""))
        return g_strdup(g_hash_table_lookup(study->commits, ref ? ref : ""));
    /* A source that merely lies inside a repository, as a download may, has no commit. */
    g_autofree char *commit = is_folder(study->source)
                                  ? git_resolve(study->source, ref ? ref : "HEAD", NULL)
                                  : NULL,
                    *tree = commit ? git_tree_at(study->source, commit) : NULL;
    *dirty = tree && !ref && git_has_edits(study->source, excluded);
    return tree ? g_steal_pointer(&commit) : NULL;
}

char *source_tags(const Study *study, const char *commit)
{
    g_autofree char *git = g_find_program_in_path("git"); /* a pack's recipient may lack it */
    return !commit || !git ? NULL
           : study->packed ? g_strdup(study->tags)
                           : git_version_tags(study->source, commit);
}

/* Returns the root of the source, which is within `scratch` unless it is the user's own folder. */
static char *unpack(const Study *study, const char *ref, const Strings *excluded,
                    const char *scratch, Strings *empty, GError **error)
{
    if (!ref && is_folder(study->source)) {
        git_add_empty_submodules(study->source, empty);
        return g_strdup(study->source);
    }
    g_autofree char *within = path_join(scratch, BUILD_TREE), *target = path_resolve(within, NULL);
    if (!marked_folder_reset(scratch, error) || !folder_make(target, error))
        return NULL;
    if (ref)
        return source_check_out(study, ref, excluded, target, empty, error) ? g_strdup(target)
                                                                            : NULL;
    return unpack_tarball(study->source, target, error);
}

static bool snapshot_is_whole(const Source *source)
{
    EACH (const char, entry, source->listing.entries) {
        g_autofree char *path = path_join(source->snapshot, entry);
        if (!path_exists(path))
            return false;
    }
    return is_folder(source->snapshot);
}

Source *source_take(const Study *study, const char *sources, const char *ref,
                    const Strings *excluded, GError **error)
{
    g_autofree char *unpacked = path_join(sources, "being-unpacked");
    g_autoptr(Source) source = g_new0(Source, 1);
    source->empty_submodules = strings_new();
    g_autofree char *root = unpack(study, ref, excluded, unpacked, source->empty_submodules, error);
    if (!root)
        return NULL;
    g_autoptr(Strings) left_out = strings_new();
    EACH (const char, path, excluded) {
        const char *relative = path_inside(path, study->source);
        if (relative)
            list_add(left_out, path_join(root, relative));
    }

    if (!listing_make(&source->listing, study, root, left_out,
                      g_str_equal(root, study->source) && !study->packed, error))
        return NULL;
    source->commit = source_commit(study, ref, excluded, &source->dirty);
    source->linked = linked_folders(root, &source->listing);
    if (!(source->hash = hash_entries(root, &source->listing, error)))
        return NULL;
    place_snapshot(source, sources);
    bool ready = snapshot_is_whole(source) || make_snapshot(source, root, sources, error);
    return ready && marked_folder_use(source->folder, error) &&
                   marked_folder_remove(unpacked, error)
               ? g_steal_pointer(&source)
               : NULL;
}

void source_free(Source *source)
{
    if (!source)
        return;
    listing_clear(&source->listing);
    list_free(source->linked);
    list_free(source->empty_submodules);
    g_free(source->hash);
    g_free(source->commit);
    g_free(source->folder);
    g_free(source->snapshot);
    g_free(source);
}

static bool run_patch(const char *patch, const char *strip, bool dry, const char *target,
                      GError **error)
{
    g_autoptr(Command) command =
        command_new("patch", strip, "--forward", "--batch", "--no-backup-if-mismatch", "--input",
                    patch, dry ? "--dry-run" : NULL, NULL);
    replace_text(&command->folder, g_strdup(target));
    return tool_read(command, NULL, NULL, error);
}

static bool apply_patch(const char *patch, const char *target, GError **error)
{
    char first = 0;
    if (file_peek(patch, 0, &first, 1) == 0)
        return fail(error, "the patch %s is empty", path_name(patch));
    bool bare_paths =
        !run_patch(patch, "-p1", true, target, NULL) && run_patch(patch, "-p0", true, target, NULL);
    if (run_patch(patch, bare_paths ? "-p0" : "-p1", false, target, error))
        return true;
    g_prefix_error(error, "%s does not apply: ", path_name(patch));
    return false;
}

bool source_copy(const Source *source, const Strings *patches, const char *target, GError **error)
{
    G_GNUC_UNUSED g_auto(Overhead) timer = overhead_begin();
    if (!copy_entries(source->snapshot, &source->listing, target, error))
        return false;
    EACH (const char, patch, patches)
        if (!apply_patch(patch, target, error))
            return false;
    return true;
}

char *source_first_change(const Source *source, const char *hash)
{
    g_autofree char *sources = g_path_get_dirname(source->folder),
                    *earlier = path_join(sources, hash, BUILD_TREE);
    g_autoptr(Strings) files = tree_list(earlier), now = tree_list(source->snapshot);
    strings_add_all(files, now);
    for (guint i = 0; i < files->len && is_folder(earlier); i++) {
        g_autofree char *old_path = path_join(earlier, AT(files, i)),
                        *path = path_join(source->snapshot, AT(files, i));
        g_autofree char *before = fingerprint_of(old_path), *after = fingerprint_of(path);
        if (!g_str_equal(before, after))
            return g_strdup(AT(files, i));
    }
    return NULL;
}

/* As a listing has them: a folder's files come right after its own name. */
static int in_order_of_listing(const void *first, const void *second)
{
    g_autofree char *a = g_strdelimit(g_strdup(*(const char *const *)first), "/", '\1'),
                    *b = g_strdelimit(g_strdup(*(const char *const *)second), "/", '\1');
    return strcmp(a, b);
}

char *source_hash_of(const char *folder)
{
    g_auto(Listing) listing = {.entries = tree_list(folder)};
    list_sort(listing.entries, in_order_of_listing);
    return hash_entries(folder, &listing, NULL);
}
