#include "building/objects.h"

#include "base/files.h"
#include "base/overhead.h"
#include "base/records.h"
#include "binary/object.h"

/* Lines of IN_FULL or IN_PART, then one of an object's digests. */
#define DIGESTS_FILE "objects"
#define IN_FULL "+"
#define IN_PART "-"

/* What a compiler's driver adds to every link. */
#define RUNTIME_FILES                                                                            \
    "^([SMgr]*crt\\w*\\.o|.*\\.(crt\\w+|\\w+_preinit)\\.o|lib(c|m|m-[\\d.]+|mvec|dl|rt|pthread|" \
    "\\w+_nonshared|gcc\\w*|gcov|(std|sup)?c\\+\\+\\w*|unwind|atomic|clang_rt\\..*|\\w+san\\w*)" \
    "\\.[ao])$"

enum { MOST_NAMED = 20 };

typedef enum { FROM_OUTSIDE, KEPT, NOT_C, CONFIGURED, EDITED, GONE, EXCUSE_COUNT } Excuse;

static const char *const excuses[] = {
    [FROM_OUTSIDE] = "These come from outside the build, and are linked as they are",
    [KEPT] = "These are listed under 'keep', and are linked as they are",
    [NOT_C] = "No compiler of C or C++ made these, so they are linked as they are",
    [CONFIGURED] = "These were compiled by 'configure', and so with neither LTO nor PGO",
    [EDITED] = "These have the bytes of an object that got the variant's flags, but other symbols",
    [GONE] = "These were linked, and were gone before buildoff could see how they were compiled",
};

struct Objects {
    const Recipe *recipe;
    GHashTable *compiled;              /* from digests to IN_FULL or IN_PART */
    GHashTable *partial;               /* from digests to the Links that made them */
    GHashTable *excused[EXCUSE_COUNT]; /* sets of names */
    GRegex *runtime;
};

static void take_digests(const Object *object, void *data)
{
    ObjectDigests *digests = data;
    object_digests_clear(digests);
    *digests = object_digests(object);
}

static ObjectDigests digests_at(const char *folder, const char *name)
{
    g_autofree char *path = path_join(folder, name);
    ObjectDigests digests = {0};
    objects_visit(path, take_digests, &digests);
    return digests;
}

bool objects_collect(const Recipe *recipe, bool in_full, GError **error)
{
    G_GNUC_UNUSED g_auto(Overhead) timer = overhead_begin();
    g_autofree char *folder = recipe_path(recipe, BUILD_COMPILED),
                    *path = recipe_path(recipe, DIGESTS_FILE), *earlier = file_text(path);
    g_autoptr(GString) lines = g_string_new(earlier);
    g_autoptr(Strings) names = folder_list(folder);
    EACH (const char, name, names) {
        g_auto(ObjectDigests) digests = digests_at(folder, name);
        if (digests.whole)
            g_string_append_printf(lines, "%1$s%2$s\n%1$s%3$s\n", in_full ? IN_FULL : IN_PART,
                                   digests.whole, digests.content);
    }
    return tree_remove(path, error) && file_write(path, lines->str, -1, error) &&
           folder_reset(folder, error);
}

Objects *objects_load(Arena *arena, const Recipe *recipe, const LinkList *links)
{
    Objects *objects = arena_make(arena, Objects);
    *objects =
        (Objects){.recipe = recipe,
                  .compiled = arena_take_table(arena, table_new()),
                  .partial = arena_take_table(arena, g_hash_table_new(g_str_hash, g_str_equal)),
                  .runtime = arena_keep(arena, g_regex_new(RUNTIME_FILES, G_REGEX_RAW, 0, NULL),
                                        (GDestroyNotify)g_regex_unref)};
    for (int i = 0; i < EXCUSE_COUNT; i++)
        objects->excused[i] = arena_take_table(arena, table_new());
    g_autofree char *path = recipe_path(recipe, DIGESTS_FILE);
    g_auto(Records) lines = records_open(path, '\n');
    for (const char *line; (line = records_next(&lines)) && *line;)
        table_set(objects->compiled, line + 1, *line == *IN_FULL ? IN_FULL : IN_PART);
    EACH (Link, link, links) {
        g_auto(ObjectDigests) digests =
            link->partial ? digests_at(link->folder, LINK_OUTPUT) : (ObjectDigests){0};
        if (!digests.whole)
            continue;
        table_put(objects->partial, arena_text(arena, digests.whole), link);
        table_put(objects->partial, arena_text(arena, digests.content), link);
    }
    return objects;
}

/* One object or archive of a link. */
typedef struct {
    Objects *objects;
    Link *link;
    GHashTable *taken;
    const char *path;
    bool readable;
    GError *problem;
} Input;

static void excuse(const Input *input, Excuse why, const char *member)
{
    const char *relative = recipe_project_path(input->objects->recipe, input->path);
    /* Another project's library is named once, and not for each member. */
    char *name = relative && member && why != KEPT
                     ? g_strdup_printf("%s of %s", path_name(member), relative)
                     : g_strdup(relative ? relative : input->path);
    g_hash_table_replace(input->objects->excused[why], name, NULL);
}

/* IN_FULL or IN_PART; NULL if the shim made no such object. What a partial link took is checked
 * when its result is first met. */
static const char *how_made(Input *input, const char *digest)
{
    Objects *objects = input->objects;
    Link *partial = g_hash_table_lookup(objects->partial, digest);
    if (partial && !g_hash_table_contains(objects->compiled, digest)) {
        table_set(objects->compiled, digest, IN_FULL);
        if (!objects_check(objects, partial, &input->problem))
            g_hash_table_remove(objects->compiled, digest);
        return IN_FULL;
    }
    return g_hash_table_lookup(objects->compiled, digest);
}

static void check_object(const Object *object, void *data)
{
    Input *input = data;
    const Recipe *recipe = input->objects->recipe;
    input->readable = true;
    /* Not every map tells which members LTO took, so all that it could have taken count. */
    bool taken = link_took(input->taken, input->path, object->member) ||
                 (object->for_lto && input->link->lto);
    g_auto(ObjectDigests) digests =
        taken && !input->problem ? object_digests(object) : (ObjectDigests){0};
    if (!digests.whole)
        return;
    const char *how = how_made(input, digests.whole),
               *relative = recipe_project_path(recipe, input->path);
    if (how) {
        if (*how != *IN_FULL)
            excuse(input, CONFIGURED, object->member);
    } else if (!relative || study_keeps(recipe->project->study, relative)) {
        excuse(input, relative ? KEPT : FROM_OUTSIDE, object->member);
    } else if (!object_is_compiled_c(object) && path_inside(input->path, recipe->folder)) {
        excuse(input, NOT_C, object->member);
    } else if (how_made(input, digests.content)) {
        excuse(input, EDITED, object->member);
    } else {
        fail(&input->problem,
             "%s links %s%s%s, which was not compiled with this variant's flags: it is stale, "
             "or " BYPASS_ADVICE,
             path_name(input->link->name), object->member ? path_name(object->member) : "",
             object->member ? " of " : "",
             path_inside(input->path, recipe->folder) ? relative : input->path);
    }
}

static bool check_input(Input input, const char *kept, GError **error)
{
    const Link *link = input.link;
    g_autofree char *own = kept ? NULL : path_resolve(link->folder, NULL);
    if (path_inside(input.path, own) ||
        (!path_inside(input.path, input.objects->recipe->folder) &&
         g_regex_match(input.objects->runtime, path_name(input.path), 0, NULL)))
        return true;
    g_autofree char *content = path_resolve(kept ? kept : input.path, link->ran_in);
    objects_visit(content, check_object, &input);
    if (!input.readable && g_hash_table_contains(input.taken, input.path))
        excuse(&input, is_file(content) ? NOT_C : GONE, NULL);
    return !input.problem || pass_on(error, &input.problem);
}

bool objects_check(Objects *objects, Link *link, GError **error)
{
    g_autoptr(LinkMap) map = link_map_of(link);
    if (map->cut_short)
        return fail(error, "the link map of %s is past the limit of %d sections of code",
                    path_name(link->name), MOST_MAP_ENTRIES);
    if (!map->inputs->len)
        return fail(error, "the linker of %s left no map that buildoff can read",
                    path_name(link->name));
    g_autoptr(GHashTable) inputs = link_inputs(link), taken = link_taken(link, map);
    EACH (const MapInput, input, map->inputs) {
        bool by_lto = link_made_by_lto(link, inputs, input);
        g_autofree char *path = by_lto ? path_resolve(input->file, link->ran_in) : NULL;
        if (by_lto)
            g_hash_table_remove(taken, path);
        link->lto |= by_lto;
    }
    g_autoptr(Strings) paths = table_sorted_keys(inputs), more = table_sorted_keys(taken);
    EACH (const char, path, more)
        if (!g_hash_table_contains(inputs, path))
            strings_add(paths, path);
    EACH (const char, path, paths)
        if (!check_input((Input){objects, link, taken, path, false, NULL},
                         g_hash_table_lookup(inputs, path), error))
            return false;
    return true;
}

Strings *objects_without_flags(const Objects *objects)
{
    Strings *sentences = strings_new();
    for (int i = 0; i < EXCUSE_COUNT; i++) {
        g_autoptr(Strings) names = table_sorted_keys(objects->excused[i]);
        g_autofree char *list = strings_join_some(names, MOST_NAMED);
        if (names->len)
            strings_addf(sentences, "%s: %s.", excuses[i], list);
    }
    return sentences;
}
