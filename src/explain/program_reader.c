#include "explain/program_reader.h"

#include "binary/image_reader.h"
#include "explain/program_code.h"

static Program *program_new(const Recipe *recipe)
{
    Arena *arena = arena_new();
    Program *program = arena_make(arena, Program);
    g_autofree char *tree = recipe_path(recipe, BUILD_TREE);
    const char *objdump = arena_take_text(arena, toolchain_program(recipe->toolchain, "objdump"));
    *program = (Program){
        .arena = arena,
        .recipe = recipe,
        .objdump = objdump ? objdump : "objdump",
        .functions = functions_new(arena, tree, recipe->project->alias),
        .modules = arena_list(arena),
        .all_facts = arena_list(arena),
        .modules_by_path = arena_take_table(arena, g_hash_table_new(g_str_hash, g_str_equal)),
        .facts = arena_take_table(arena, g_hash_table_new(NULL, NULL)),
        .source_lines = arena_take_table(arena, g_hash_table_new(g_str_hash, g_str_equal))};
    return program;
}

static void program_free(void *program)
{
    arena_free(((Program *)program)->arena);
}

typedef struct {
    Program *program;
    const Proof *proof;
    Strings *paths; /* of each file's copy with symbols */
    GThread *thread;
    GError *error;
} Loading;

static void *load(void *data)
{
    Loading *loading = data;
    Program *program = loading->program;
    g_autoptr(GHashTable) by_link = g_hash_table_new(NULL, NULL);
    EACH (const OwnFile, file, loading->proof->files) {
        Module *module = g_hash_table_lookup(by_link, file->link);
        if (module) {
            table_put(program->modules_by_path, file->path, module);
            continue;
        }
        module = program_add_module(program, file->path,
                                    image_read(program->functions, AT(loading->paths, file_index),
                                               program->has_debug_info));
        module->own = module->image != NULL;
        g_hash_table_insert(by_link, file->link, module);
        if (module->own)
            program_measure_module(program, module, file->link);
    }
    program_read_instructions(program, &loading->error);
    return NULL;
}

bool programs_read(Arena *arena, const Proof *const *proofs, Program **programs, int count,
                   GError **error)
{
    g_autofree Loading *loadings = g_new0(Loading, count);
    bool has_debug_info = true;
    for (int i = 0; i < count; i++) {
        programs[i] = arena_keep(arena, program_new(proofs[i]->recipe), program_free);
        loadings[i] =
            (Loading){programs[i], proofs[i], arena_take_list(arena, strings_new()), NULL, NULL};
        if (!proofs[i]->files->len)
            return fail(error,
                        "%s runs no code that its build compiled, so there is none to look into",
                        proofs[i]->recipe->name);
        bool any = false;
        EACH (const OwnFile, file, proofs[i]->files) {
            char *path = program_file_with_symbols(proofs[i]->recipe, file->link, error);
            if (!path)
                return false;
            list_add(loadings[i].paths, path);
            any |= image_has_section(path, ".debug_info");
        }
        has_debug_info &= any && !proofs[i]->recipe->spec->bolt->len;
    }
    for (int i = 0; i < count; i++) {
        programs[i]->has_debug_info = has_debug_info;
        loadings[i].thread = g_thread_new("reader", load, &loadings[i]);
    }
    bool read = true;
    for (int i = 0; i < count; i++) {
        g_thread_join(loadings[i].thread);
        if (read && loadings[i].error)
            read = pass_on(error, &loadings[i].error);
        g_clear_error(&loadings[i].error);
    }
    return read;
}
