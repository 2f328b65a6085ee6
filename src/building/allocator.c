#include "building/allocator.h"

#include "base/files.h"
#include "base/text.h"
#include "binary/linkage.h"
#include "binary/object.h"

/* A file that the run loaded. */
typedef struct {
    const char *path;
    const char *soname; /* or NULL */
    const OwnFile *own; /* or NULL */
    const Linkage *linkage;
    bool is_library;
} Loaded;
DEFINE_LIST(LoadedList, const Loaded)

typedef struct {
    LoadedList *all;
    LoadedList *preloaded; /* in the loader's order */
} Run;

/* What one program, with its libraries, does about one allocator. */
typedef struct {
    bool calls;           /* an allocation is bound to it */
    bool calls_libc;      /* the C library may allocate on the program's behalf */
    bool uses_streams;    /* so the C library allocates at least a buffer */
    bool may_hide;        /* a file of the build may have an allocator that is not known by name */
    const Loaded *rival;  /* a file that has an allocator of its own; or NULL */
    const char *function; /* of that allocator */
} Use;

/* Functions that return memory from malloc, or use much of it. A call of `free` betrays others. */
static const char *const through_libc[] = {"free",    "strdup",         "strndup", "regcomp",
                                           "tsearch", "open_memstream", NULL};
static const char *const streams[] = {"printf", "__printf_chk", "puts",    "putchar", "stdout",
                                      "stdin",  "fopen",        "fopen64", NULL};
static const char *const loader_calls[] = {"dlsym", "dlvsym", "dlopen", NULL};

/* _Znw and _Zna start the names of operator new and operator new[]. */
static bool is_operator_new(const char *name)
{
    return g_str_has_prefix(name, "_Znw") || g_str_has_prefix(name, "_Zna");
}

static bool allocates(const char *name)
{
    return is_operator_new(name) ||
           (!g_str_has_prefix(name, "_Z") && !strstr(name, "dalloc") && !strstr(name, "usable") &&
            (strstr(name, "alloc") || strstr(name, "memalign")));
}

static bool matters(const char *name)
{
    return allocates(name) || strstr(name, "__wrap__Zn") || index_of(through_libc, name) >= 0 ||
           index_of(loader_calls, name) >= 0 || index_of(streams, name) >= 0;
}

static bool exports(const Loaded *file, const char *name)
{
    return g_hash_table_contains(file->linkage->exported, name);
}

static bool binds(const Loaded *file, const char *name)
{
    return g_hash_table_contains(file->linkage->bound, name);
}

/* These allocate in every program, as for the buffer of stdout, which says nothing of this one. */
static bool is_runtime(const Loaded *file)
{
    return !file->own &&
           regex_matches("^(ld-|lib(c|m|dl|rt|pthread|gcc_s|unwind|stdc\\+\\+|c\\+\\+(abi)?)[.-])",
                         path_name(file->path));
}

/* A wrapper that counts or checks allocations finds the next malloc by its name. */
static bool hands_on(const Loaded *file, const char *name)
{
    return (binds(file, "dlsym") || binds(file, "dlvsym")) && linkage_has_text(file->path, name);
}

/* The file that serves `name` in `program`, if that is the program or a preloaded library. */
static const Loaded *provider(const Run *run, const Loaded *program, const Loaded *allocator,
                              const char *name)
{
    if (exports(program, name) && !hands_on(program, name))
        return program;
    EACH (const Loaded, library, run->preloaded)
        if (exports(library, name) && (library == allocator || !hands_on(library, name)))
            return library;
    /* The runtime's operator new[] calls operator new, and that calls malloc. */
    return g_str_has_prefix(name, "_Zna") ? provider(run, program, allocator, "_Znwm")
           : is_operator_new(name)        ? provider(run, program, allocator, "malloc")
                                          : NULL;
}

static bool is_needed(const Loaded *library, const Loaded *by)
{
    return strings_have(by->linkage->needed,
                        library->soname ? library->soname : path_name(library->path));
}

/* The program and the libraries that work for it. The trace does not tell which process opened a
 * plugin, so any library may be one. */
static LoadedList *files_of(const Run *run, const Loaded *program)
{
    LoadedList *files = list_new();
    list_add(files, program);
    EACH (const Loaded, file, files) {
        EACH (const Loaded, library, run->all) {
            if (library->is_library && !list_has(files, library) &&
                !list_has(run->preloaded, library) && !is_runtime(library) &&
                (is_needed(library, file) || binds(file, "dlopen")))
                list_add(files, library);
        }
    }
    return files;
}

/* The name of an allocator in `file` that the loader cannot replace; or NULL. */
static const char *allocator_in(const Loaded *file)
{
    static const char *const names[] = {
        "malloc",    "__wrap_malloc", "_Znwm",    "__wrap__Znwm", "je_malloc",
        "mi_malloc", "tc_malloc",     "dlmalloc", "rpmalloc",     NULL};
    for (const char *const *name = names; *name; name++) {
        bool replaced = file->is_library && exports(file, *name);
        if (g_hash_table_contains(file->linkage->defined, *name) && !replaced)
            return *name;
    }
    return NULL;
}

/* Stripping and LTO may leave no name of an allocator, and any name such as pool_alloc may be one.
 */
static bool may_hide_allocator(const Loaded *file)
{
    g_autoptr(Strings) names = table_sorted_keys(file->linkage->defined);
    EACH (const char, name, names)
        if (allocates(name))
            return true;
    return file->linkage->stripped || file->own->link->lto;
}

static void add_call(const Run *run, const Loaded *program, const Loaded *allocator,
                     const char *name, Use *use)
{
    const Loaded *served_by = provider(run, program, allocator, name);
    use->calls |= served_by == allocator;
    if (served_by && served_by != allocator && !use->rival) {
        use->rival = served_by;
        use->function = name;
    }
}

static Use find_use(const Run *run, const Loaded *program, const Loaded *allocator)
{
    Use use = {0};
    g_autoptr(LoadedList) files = files_of(run, program);
    EACH (const Loaded, file, files) {
        if (!use.rival && (use.function = allocator_in(file)))
            use.rival = file;
        use.may_hide |= file->own && may_hide_allocator(file);
        g_autoptr(Strings) names = table_sorted_keys(file->linkage->bound);
        EACH (const char, name, names) {
            use.calls_libc |= index_of(through_libc, name) >= 0;
            use.uses_streams |= index_of(streams, name) >= 0;
            if (allocates(name))
                add_call(run, program, allocator, g_intern_string(name), &use);
        }
        /* Strings and streams allocate within the C++ library. */
        EACH (const char, needed, file->linkage->needed)
            if (strstr(needed, "c++.so"))
                add_call(run, program, allocator, "_Znwm", &use);
    }
    if ((exports(program, "malloc") && hands_on(program, "malloc")) ||
        (use.calls_libc && !use.rival))
        add_call(run, program, allocator, "malloc", &use);
    return use;
}

/* The build's programs if it ran any, and else all but the shell. */
static LoadedList *programs_of(const Run *run)
{
    g_autofree char *shell = trace_resolve("/bin/sh");
    LoadedList *programs = list_new();
    EACH (const Loaded, file, run->all)
        if (!file->is_library && file->own)
            list_add(programs, file);
    bool has_own = programs->len;
    EACH (const Loaded, file, run->all)
        if (!has_own && !file->is_library && g_strcmp0(file->path, shell) != 0)
            list_add(programs, file);
    return programs;
}

static char *describe_rival(const Run *run, const Use *use)
{
    return g_strdup_printf(list_has(run->preloaded, use->rival)
                               ? "%s comes before it in 'preload', and has its own %s"
                               : "%s has its own %s",
                           path_name(use->rival->path),
                           is_operator_new(use->function) ? "operator new" : use->function);
}

static bool check_one(const Run *run, const Loaded *allocator, const char *name, Strings *doubts,
                      GError **error)
{
    g_autoptr(LoadedList) programs = programs_of(run);
    g_autofree char *cause = NULL;
    const Loaded *suspect = NULL;
    bool called = false, uses_streams = false;
    EACH (const Loaded, program, programs) {
        Use use = find_use(run, program, allocator);
        called |= use.calls;
        uses_streams |= use.uses_streams;
        cause = cause || !use.rival ? cause : describe_rival(run, &use);
        suspect = use.may_hide ? program : suspect;
    }
    if (!called && cause)
        return fail(error,
                    "%s is loaded but never called, since %s; leave that allocator out, or do not "
                    "preload this one",
                    name, cause);
    suspect = suspect || uses_streams || !programs->len ? suspect : AT(programs, 0);
    if (!called && suspect)
        return fail(error,
                    "%s is loaded but never called, since %s takes neither malloc nor operator new "
                    "from a library: it has its own allocator, or allocates nothing",
                    name, path_name(suspect->path));
    if (cause)
        strings_addf(doubts, "%s may get only some of the allocations, or none, since %s.", name,
                     cause);
    else if (!called && programs->len)
        strings_addf(doubts,
                     "%s has next to nothing to do, since %s never calls an allocator itself.",
                     name, path_name(AT(programs, 0)->path));
    return true;
}

/* The loader opens a library by the name that it was given, which may be that of a link. */
static const Loaded *find_preloaded(const Run *run, const Strings *opened, const char *library)
{
    EACH (const char, spelled, opened) {
        g_autofree char *path =
            g_str_equal(path_name(spelled), path_name(library)) ? trace_resolve(spelled) : NULL;
        const Loaded *file = path ? FIND(run->all, path, path) : NULL;
        if (file)
            return file;
    }
    return NULL;
}

bool allocator_check(const OwnFileList *own, const Trace *trace, const Strings *libraries,
                     Strings *doubts, GError **error)
{
    /* What was not seen to be loaded may be what calls it. */
    if (!libraries->len || trace_gap(trace))
        return true;
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Strings) paths = table_sorted_keys(trace->code),
                       opened = table_sorted_keys(trace->opened);
    Run run = {arena_list(arena), arena_list(arena)};
    EACH (const char, path, paths) {
        Loaded *file = arena_make(arena, Loaded);
        *file =
            (Loaded){path, arena_take_text(arena, object_soname(path)), FIND(own, path, path),
                     linkage_read(arena, path, matters), strstr(path_name(path), ".so") != NULL};
        list_add(run.all, file);
    }
    EACH (const char, library, libraries) {
        const Loaded *file = find_preloaded(&run, opened, library);
        if (file)
            list_add(run.preloaded, file);
    }
    EACH (const Loaded, file, run.preloaded)
        if ((exports(file, "malloc") || exports(file, "_Znwm")) &&
            !check_one(&run, file, file->soname ? file->soname : path_name(file->path), doubts,
                       error))
            return false;
    return true;
}
