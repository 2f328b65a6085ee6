#include "remote/pack_files.h"

#include "base/files.h"
#include "base/progress.h"
#include "building/source.h"
#include "building/study_files.h"
#include "git/repository.h"

typedef struct {
    const Study *study;
    Recipient recipient;
    const Strings *excluded;
    const char *common; /* the user's folder that `target` stands for */
    const char *target;
} Packing;

static char *place_in_pack(const Packing *packing, const char *path)
{
    const char *inside = path_inside(path, packing->common);
    return inside ? path_join(packing->target, inside) : NULL;
}

static bool copy(const Packing *packing, const char *path, bool use_git, GError **error)
{
    g_autofree char *place = place_in_pack(packing, path);
    return copy_as_source(packing->study, path, packing->excluded, use_git, place, error);
}

static bool is_kept(const Study *study, const char *path)
{
    const char *inside = path_inside(path, study->source);
    inside = inside ? inside : path_inside(path, study->folder);
    return inside && study_keeps(study, inside);
}

/* For a path that a command names. One that leads through a link is left to settle_link. */
static bool copy_named(const Packing *packing, const char *path, GError **error)
{
    g_autofree char *real = path_resolve(path, NULL), *place = place_in_pack(packing, path),
                    *folder = is_folder(path) ? g_strdup(path) : g_path_get_dirname(path),
                    *shown = path_for_people(path);
    bool is_whole =
             g_str_equal(path, packing->study->folder) || g_str_equal(path, packing->study->source),
         in_checkout = false;
    if (is_whole || !g_str_equal(real, path) || strings_have(packing->excluded, path))
        return true;
    if (packing->recipient == FOR_OWN_HOSTS || is_kept(packing->study, path))
        return copy(packing, path, false, error);
    if (!git_accepts(folder, &in_checkout, error))
        return false;
    if (!in_checkout || !git_ignores(path))
        return copy(packing, path, true, error);
    if (!path_exists(place))
        progress(PROGRESS_WARNING,
                 "left out %s, which git ignores; list it under 'keep' if it may be sent", shown);
    return true;
}

/* A link that leaves a copied folder has an absolute path, which means nothing on another machine
 * unless it is the system's. */
static bool settle_link(const Packing *packing, const char *entry, GError **error)
{
    g_autofree char *path = path_join(packing->target, entry),
                    *leads_to = g_file_read_link(path, NULL);
    if (!leads_to || !g_path_is_absolute(leads_to) || path_inside(leads_to, "/usr") ||
        !(is_file(leads_to) || is_folder(leads_to)))
        return true;
    g_autofree char *place = place_in_pack(packing, leads_to),
                    *link = path_join(packing->common, entry), *shown = path_for_people(link);
    if (!tree_remove(path, error))
        return false;
    if (packing->recipient == FOR_OWN_HOSTS)
        return copy_as_source(packing->study, leads_to, packing->excluded, false, path, error);
    if (place && path_exists(place)) {
        g_autofree char *text = link_text_between(entry, path_inside(leads_to, packing->common));
        return link_make(text, path, error);
    }
    progress(PROGRESS_WARNING,
             "left out the link %s, which leads out of the pack; put a copy in its place if that "
             "may be sent",
             shown);
    return true;
}

char *pack_copy_files(const Study *study, Recipient recipient, const Strings *excluded,
                      const char *target, GError **error)
{
    g_autoptr(Strings) subjects = strings_new(), named = strings_new(), all = strings_new();
    strings_add(subjects, study->folder);
    strings_include(subjects, study->source);
    EACH (const Variant, variant, study->variants) {
        EACH (const char, patch, variant->build.patches)
            strings_include(subjects, patch);
        study_add_build_paths(study, &variant->build, named);
    }
    EACH (const Workload, workload, study->workloads)
        study_add_workload_paths(study, workload, named);
    strings_add_all(all, subjects);
    strings_add_all(all, named);
    g_autofree char *common = study_common_folder(study, all);
    Packing packing = {study, recipient, excluded, common, target};
    EACH (const char, path, subjects)
        if (!copy(&packing, path, !study->packed, error))
            return NULL;
    EACH (const char, path, named)
        if (!copy_named(&packing, path, error))
            return NULL;
    g_autoptr(Strings) entries = tree_list(target);
    EACH (const char, entry, entries)
        if (!settle_link(&packing, entry, error))
            return NULL;
    return g_steal_pointer(&common);
}
