#include "building/compile_cache.h"

#include "base/digest.h"
#include "base/files.h"
#include "base/mark.h"
#include "base/overhead.h"
#include "base/records.h"
#include "base/text.h"
#include "building/file_state.h"
#include "process/interrupt.h"
#include "process/tool.h"

#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

/* Raise this when objects that an earlier version cached can no longer be trusted. */
#define RECORD_FORMAT "3"
enum { KEPT_RECORDS = 64 };

/* How a path was when a build first used it. */
#define NO_FILE "no file"
#define NO_FOLDER "no folder"
#define HEADER "header"

struct CompileCache {
    Arena *arena;
    const Recipe *recipe;
    const char *program, *folder, *record;
    const char *new_tools; /* the file of RULE_CACHE_TOOLS, until its paths are in the record */
    const char *link;      /* to `folder`, with no $ that ccache would expand */
    /* Part of every key, and new when one of `tools` changes. */
    const char *era;
    GHashTable *tools; /* the states of files outside the build that may bear on any compile */
    /* Part of the keys by which ccache skips the preprocessor, with all of `sought` that differ. */
    const char *lookup_era;
    GHashTable *sought; /* paths, relative for those in the build's folder */
    GHashTable *differing;
};

static bool is_elf(const char *path)
{
    char magic[4] = "";
    return !path || (file_peek(path, 0, magic, sizeof magic) && memcmp(magic, "\177ELF", 4) == 0);
}

/* A script may read any variable. Those of a CI job are new each time, so others count only where
 * gcc or clang heed them. */
static bool bears_on_compiler(const Recipe *recipe, const char *name)
{
    static const char *const patterns[] = {"GCC_*", "CCC_*", "CLANG_*", "COMPILER_PATH", "LD_*"};
    bool bears = g_hash_table_contains(recipe->spec->env, name) ||
                 (!variable_is_address(name) &&
                  !(is_elf(recipe->toolchain->cc) && is_elf(recipe->toolchain->cxx)));
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++)
        bears |= fnmatch(patterns[i], name, 0) == 0;
    return bears;
}

/* Equal for recipes that may share objects. */
static char *record_name(const Recipe *recipe)
{
    g_autoptr(GChecksum) digest = digest_new();
    digest_text(digest, RECORD_FORMAT);
    digest_text(digest, recipe->toolchain->identity);
    digest_text(digest, recipe->spec->flags);
    g_autoptr(Strings) names = table_sorted_keys(recipe->environment);
    EACH (const char, name, names) {
        const char *value = g_hash_table_lookup(recipe->environment, name);
        if (!bears_on_compiler(recipe, name) || g_str_has_prefix(name, "BASELINE_"))
            continue;
        digest_text(digest, name);
        digest_without(digest, value, strlen(value), recipe->folder_name);
    }
    return digest_key(digest);
}

static char *tool_state(const CompileCache *cache, const char *path)
{
    const Project *project = cache->recipe->project;
    return file_state(path, FILE_READ, project->study->folder, project->work);
}

static bool differs(const CompileCache *cache, const char *name)
{
    g_autofree char *path = *name == '/' ? g_strdup(name) : recipe_path(cache->recipe, name);
    const char *was = g_hash_table_lookup(cache->sought, name);
    return g_str_equal(was, NO_FOLDER) ? is_folder(path)
           : g_str_equal(was, HEADER)  ? !is_file(path)
                                       : path_exists(path);
}

static void forget_lookups(CompileCache *cache)
{
    cache->lookup_era = arena_take_text(cache->arena, g_uuid_string_random());
    g_hash_table_remove_all(cache->sought);
}

static bool save_record(const CompileCache *cache, const char *lookup_era, json_t *sought)
{
    g_autoptr(json_t) record =
        json_pack("{ss ss so so}", "era", cache->era, "lookup_era", lookup_era, "tools",
                  json_table(cache->tools), "sought", sought);
    return json_save(cache->record, record, NULL);
}

static bool tools_are_as_recorded(const CompileCache *cache)
{
    g_autoptr(Strings) tools = table_sorted_keys(cache->tools);
    EACH (const char, path, tools) {
        g_autofree char *state = tool_state(cache, path);
        if (!g_str_equal(state, g_hash_table_lookup(cache->tools, path)))
            return false;
    }
    return true;
}

/* What compiles have told of, and the record lacks. buildoff's own files are new in each CI job. */
static Strings *unrecorded_tools(const CompileCache *cache)
{
    g_autofree char *helper = helper_file("buildoff-helper", NULL),
                    *helpers = helper ? g_path_get_dirname(helper) : NULL;
    g_autoptr(GHashTable) paths = table_new();
    g_auto(Records) told = records_open(cache->new_tools, '\0');
    for (const char *path; (path = records_next(&told));)
        if (!g_hash_table_contains(cache->tools, path) && !file_is_volatile(path) &&
            !path_inside(path, helpers))
            table_set(paths, path, NULL);
    return table_sorted_keys(paths);
}

/* A step that is cut short leaves no trace, so until it ends the file vouches for no lookup. */
static void take_record(CompileCache *cache)
{
    Arena *arena = cache->arena;
    g_autoptr(json_t) record = json_load_file(cache->record, 0, NULL);
    unlink(cache->record);
    cache->era = arena_text(arena, json_get_text(record, "era"));
    cache->lookup_era = arena_text(arena, json_get_text(record, "lookup_era"));
    cache->tools = arena_take_table(arena, json_get_table(record, "tools"));
    cache->sought = arena_take_table(arena, json_get_table(record, "sought"));
    g_autoptr(Strings) unrecorded = unrecorded_tools(cache);
    unlink(cache->new_tools);
    if (cache->era && cache->lookup_era && !unrecorded->len && tools_are_as_recorded(cache)) {
        save_record(cache, arena_take_text(arena, g_uuid_string_random()), json_object());
        return;
    }
    cache->era = arena_take_text(arena, g_uuid_string_random());
    g_hash_table_remove_all(cache->tools);
    forget_lookups(cache);
}

static char *find_ccache(void)
{
    g_autofree char *program = g_getenv("CCACHE_DISABLE") ? NULL : g_find_program_in_path("ccache");
    g_autofree char *version = program ? tool_line(command_new(program, "--version", NULL)) : NULL;
    return version && g_regex_match_simple("^ccache version (?![0-3]\\.)", version, G_REGEX_RAW, 0)
               ? g_steal_pointer(&program)
               : NULL;
}

CompileCache *compile_cache_open(Arena *arena, const Recipe *recipe)
{
    G_GNUC_UNUSED g_auto(Overhead) timer = overhead_begin();
    const Project *project = recipe->project;
    CompileCache *cache = arena_make(arena, CompileCache);
    *cache = (CompileCache){.arena = arena,
                            .recipe = recipe,
                            .program = arena_take_text(arena, find_ccache()),
                            .folder = arena_printf(arena, "%s/" WORK_COMPILE_CACHE, project->work),
                            .differing = arena_take_table(arena, table_new())};
    g_autofree char *records = path_join(cache->folder, "records"),
                    *objects = path_join(cache->folder, "objects"),
                    *barred = path_join(objects, "barred"), *name = record_name(recipe),
                    *tree = recipe_path(recipe, BUILD_TREE);
    cache->link = arena_take_text(arena, recipe_plain_path(recipe, WORK_COMPILE_CACHE));
    if (!cache->program || !marked_folder_use(records, NULL) || !marked_folder_use(objects, NULL) ||
        !folder_make(barred, NULL) || symlink(cache->folder, cache->link) != 0 ||
        symlink(tree, project->alias) != 0)
        return NULL;
    marked_folder_trim(records, KEPT_RECORDS);
    cache->record = arena_take_text(arena, path_join(records, name));
    cache->new_tools = arena_printf(arena, "%s/new-tools-%s", objects, name);
    take_record(cache);
    g_autoptr(Strings) sought = table_sorted_keys(cache->sought);
    EACH (const char, path, sought)
        if (differs(cache, path))
            table_set(cache->differing, path, NULL);
    return cache;
}

/* What -march=native goes by. */
static char *digest_processor(void)
{
    g_autofree char *text = file_text("/proc/cpuinfo");
    static const char *const lines[] = {"^(?:model|CPU part)\\s*:(.*)",
                                        "^(?:flags|Features)\\s*:(.*)",
                                        "^(?:model name|cpu|uarch)\\s*:(.*)"};
    g_autoptr(GChecksum) digest = digest_new();
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        g_autofree char *value = regex_first(lines[i], text ? text : "");
        digest_text(digest, value);
    }
    return digest_key(digest);
}

/* Every file of the copy is new, and nobody edits it. A header need not be read while its ctime
 * stays, unless two copies can have the same one. */
static const char *sloppiness(const CompileCache *cache)
{
    struct stat status = {0};
    stat(cache->recipe->folder, &status);
    return arena_printf(cache->arena, "CCACHE_SLOPPINESS=include_file_ctime,include_file_mtime%s",
                        status.st_ctim.tv_nsec ? ",file_stat_matches" : "");
}

void compile_cache_add_rules(const CompileCache *cache, ShimRuleList *rules)
{
    Arena *arena = cache->arena;
    g_autoptr(GChecksum) lookups = digest_new();
    digest_text(lookups, cache->lookup_era);
    digest_table(lookups, cache->differing);
    g_autofree char *key = digest_key(lookups), *processor = digest_processor();
    const char *check = arena_printf(arena, "CCACHE_COMPILERCHECK=string:%s", cache->era);
    const ShimRule more[] = {
        {RULE_CACHE, NULL, cache->program},
        {RULE_ALIAS, NULL,
         arena_printf(arena, "%s/%s", cache->recipe->project->plain_builds, BUILD_TREE)},
        /* Where it runs the preprocessor, ccache leaves such options out of the key. */
        {RULE_CACHE_FLAG, NULL, arena_printf(arena, "-Ubuildoff_%s", key)},
        {RULE_CACHE_VARIABLE, NULL, arena_printf(arena, "CCACHE_DIR=%s/objects", cache->link)},
        {RULE_CACHE_VARIABLE, NULL,
         arena_printf(arena, "CCACHE_TEMPDIR=%s/objects/tmp", cache->link)},
        {RULE_CACHE_BARRED, NULL, arena_printf(arena, "%s/objects/barred", cache->link)},
        {RULE_CACHE_TOOLS, NULL, cache->new_tools},
        {RULE_CACHE_VARIABLE, NULL, "CCACHE_CONFIGPATH=/dev/null"},
        {RULE_CACHE_VARIABLE, NULL, "CCACHE_MAXSIZE=" COMPILE_CACHE_SIZE},
        {RULE_CACHE_VARIABLE, NULL, "CCACHE_NOINODECACHE=1"},
        {RULE_CACHE_VARIABLE, NULL, sloppiness(cache)},
        {RULE_CACHE_VARIABLE, NULL, check},
        {RULE_CACHE_NATIVE, NULL, arena_printf(arena, "%s %s", check, processor)},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(more); i++)
        list_add(rules, arena_keep(arena, g_memdup2(&more[i], sizeof *more), g_free));
}

static bool made_by_step(const Trace *trace, const char *path)
{
    struct stat status;
    return g_hash_table_contains(trace->written, path) ||
           (lstat(path, &status) == 0 && nanoseconds(status.st_mtim) >= trace->began);
}

/* Of a missing path that is only looked at, a compiler cares only whether it becomes a folder. */
static void note_path(CompileCache *cache, const Trace *trace, const char *path, bool opened)
{
    const Recipe *recipe = cache->recipe;
    const char *own = path_inside(path, recipe->folder), *name = own ? own : path;
    if (own ? !path_inside(own, BUILD_TREE) && !path_inside(own, BUILD_PREFIX)
            : path_is_of_work(path, recipe->project->work) || file_is_volatile(path))
        return;
    const char *state = !path_exists(path) ? opened ? NO_FILE : NO_FOLDER
                        : own && opened && strstr(path_name(path), ".h") ? HEADER
                                                                         : NULL;
    const char *earlier = g_hash_table_lookup(cache->sought, name);
    if (state && (!earlier || g_str_equal(earlier, NO_FOLDER)) && !made_by_step(trace, path) &&
        !g_hash_table_contains(cache->differing, name))
        table_set(cache->sought, name, state);
}

static void note_trace(CompileCache *cache, const Trace *trace)
{
    g_autoptr(Strings) read = table_sorted_keys(trace->read), tools = unrecorded_tools(cache),
                       looked_at = table_sorted_keys(trace->looked_at);
    EACH (const char, spelled, looked_at) {
        g_autofree char *path = path_exists(spelled) ? NULL : trace_resolve(spelled);
        if (path)
            note_path(cache, trace, path, false);
    }
    EACH (const char, path, read)
        note_path(cache, trace, path, true);
    EACH (const char, path, tools)
        g_hash_table_insert(cache->tools, g_strdup(path),
                            file_changed_since(path, trace->began) ? g_strdup("edited")
                                                                   : tool_state(cache, path));
}

/* Whether the step has made a file, or removed one, in a way that the keys did not foresee. */
static bool lookups_changed(const CompileCache *cache)
{
    static const char *const never_included = "\\.(o|lo|a|la|so|d|Po|Plo)$";
    g_autoptr(Strings) sought = table_sorted_keys(cache->sought);
    EACH (const char, name, sought)
        if (!g_hash_table_contains(cache->differing, name) && differs(cache, name) &&
            !g_regex_match_simple(never_included, name, G_REGEX_RAW, 0))
            return true;
    return false;
}

static void add_skipped_uses(const CompileCache *cache, GHashTable *used, Trace *trace)
{
    g_autoptr(Strings) paths = table_sorted_keys(used);
    EACH (const char, path, paths)
        if (*path == '/' && (used == cache->tools || !path_exists(path)))
            table_set(trace->opened, path, NULL);
}

bool compile_cache_close(CompileCache *cache, Trace *trace)
{
    G_GNUC_UNUSED g_auto(Overhead) timer = overhead_begin();
    bool trusted = !lookups_changed(cache) && tools_are_as_recorded(cache);
    note_trace(cache, trace);
    if (!trusted)
        forget_lookups(cache);
    work_remove_alias(cache->recipe->project->builds);
    unlink(cache->link);
    add_skipped_uses(cache, cache->tools, trace);
    add_skipped_uses(cache, cache->sought, trace);
    if (trace_gap(trace))
        unlink(cache->record);
    else if (interrupt_check(NULL) &&
             save_record(cache, cache->lookup_era, json_table(cache->sought)))
        unlink(cache->new_tools);
    return trusted;
}
