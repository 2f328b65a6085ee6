#include "building/adoption.h"

#include "base/digest.h"
#include "base/files.h"
#include "base/json.h"
#include "base/mark.h"
#include "base/records.h"
#include "building/listing.h"
#include "building/source.h"
#include "building/work_folder.h"
#include "helper/protocol.h"

static bool has_record(const char *folder, const char *name, const char *member)
{
    g_autofree char *path = path_join(folder, name);
    g_autoptr(json_t) record = is_file(path) ? json_load_file(path, 0, NULL) : NULL;
    return json_object_get(record, member);
}

/* The shim's rules name the folder that they were written for. A build that was set aside has its
 * key after that name. */
static bool is_build(const char *folder)
{
    g_autofree char *path = path_join(folder, BUILD_SHIM, SHIM_RULES),
                    *done = path_join(folder, BUILD_DONE);
    g_autoptr(json_t) record = json_load_file(done, 0, NULL);
    g_auto(Records) rules = records_open(path, '\0');
    for (const char *rule; (rule = records_next(&rules));) {
        if (*rule != RULE_OWN)
            continue;
        g_autofree char *aside =
            g_strjoin("-", path_name(rule), json_get_text(record, "key"), NULL);
        return g_str_equal(path_name(rule), path_name(folder)) ||
               g_str_equal(aside, path_name(folder));
    }
    return false;
}

/* The files are read only if the name could be a digest at all. */
static bool is_snapshot(const char *folder)
{
    const char *name = path_name(folder);
    g_autofree char *hash =
        strspn(name, "0123456789abcdef") == KEY_LENGTH ? source_hash_of(folder) : NULL;
    return g_strcmp0(hash, name) == 0;
}

static bool is_configured(const char *folder)
{
    return has_record(folder, "record.json", "unwatched");
}

/* A work folder of the user's choice would hold builds beside its store. */
static bool is_unfinished_rounds(const char *folder)
{
    static const char *const commands[] = {"explain", "history", "tune", NULL};
    g_autoptr(Strings) names = folder_list(folder);
    return g_strv_contains(commands, path_name(folder)) && names->len == 1 && holds_store(folder);
}

static void mark_if(bool is_own, const char *parent, const char *name)
{
    g_autofree char *folder = path_join(parent, name);
    if (is_own && !is_link(folder))
        folder_mark(folder, NULL);
}

static void adopt_each(const char *work, const char *part, bool (*is_own)(const char *folder))
{
    g_autofree char *parent = path_join(work, part);
    g_autoptr(Strings) names = folder_list(parent);
    EACH (const char, name, names) {
        g_autofree char *folder = path_join(parent, name);
        mark_if(is_folder(folder) && !folder_is_marked(folder) && is_own(folder), parent, name);
    }
}

/* A CI job may have been given nothing of the work folder but this. */
static void adopt_compile_cache(const char *work)
{
    g_autofree char *cache = path_join(work, WORK_COMPILE_CACHE),
                    *records = path_join(cache, "records");
    g_autoptr(Strings) names = folder_list(records);
    bool is_own = names->len && !folder_is_marked(records);
    EACH (const char, name, names)
        is_own = is_own && has_record(records, name, "lookup_era");
    mark_if(is_own, cache, "objects");
    mark_if(is_own, cache, "tmp");
    mark_if(is_own, cache, "records");
}

static void adopt_local_host(const char *work)
{
    g_autofree char *folder = path_join(work, WORK_LOCAL_HOST);
    g_autoptr(Strings) jobs = folder_list(folder);
    bool is_own = jobs->len;
    EACH (const char, job, jobs) {
        g_autofree char *its_work = path_join(folder, job, "work");
        is_own &= holds_store(its_work);
    }
    mark_if(is_own, work, WORK_LOCAL_HOST);
}

void work_adopt(const char *work)
{
    adopt_each(work, WORK_BUILDS, is_build);
    adopt_each(work, WORK_SOURCES, is_snapshot);
    adopt_each(work, WORK_CONFIGURED, is_configured);
    adopt_each(work, WORK_SCRATCH, is_unfinished_rounds);
    adopt_compile_cache(work);
    adopt_local_host(work);
}
