#include "explain/program_reader.h"

#include "binary/image_reader.h"
#include "explain/program_code.h"

static Program *program_new(const Recipe *recipe)
{
    Arena *arena = arena_new();
    Program *program = arena_make(arena, Program);
    g_autofree char *tree = recipe_start_folder(recipe);
    const char *objdump =
        recipe->toolchain ? arena_take_text(arena, toolchain_program(recipe->toolchain, "objdump"))
                          : NULL;
    *program = (Program){
        .arena = arena,
        .recipe = recipe,
        .installed = !recipe->source,
        .objdump = objdump ? objdump : "objdump",
        .missing_debug_files = arena_list(arena),
        .undescribed = arena_take_list(arena, strings_new()),
        .functions = functions_new(arena, tree, recipe->project->alias),
        .modules = arena_list(arena),
        .all_facts = arena_list(arena),
        .modules_by_path = arena_take_table(arena, g_hash_table_new(g_str_hash, g_str_equal)),
        .facts = arena_take_table(arena, g_hash_table_new(NULL, NULL)),
        .jumping = arena_take_table(arena, g_hash_table_new(g_str_hash, g_str_equal)),
        .source_lines = arena_take_table(arena, g_hash_table_new(g_str_hash, g_str_equal))};
    return program;
}

static void program_free(void *program)
{
    arena_free(((Program *)program)->arena);
}

DEFINE_LIST(ImageList, Image)

typedef struct {
    Program *program;
    const Proof *proof;
    Strings *paths; /* of each file's copy with symbols */
    ImageList *images;
    GThread *thread;
    GError *error;
} Loading;

static void *read_images(void *data)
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
        Image *image =
            image_read(program->functions, AT(loading->paths, file_index), program->has_debug_info);
        module = program_add_module(program, file->path, image);
        module->own = module->image != NULL;
        g_hash_table_insert(by_link, file->link, module);
        module->link = file->link;
        if (!image)
            continue;
        list_add(loading->images, image);
        list_extend(program->missing_debug_files, image->missing_debug_files);
    }
    return NULL;
}

static void *read_code(void *data)
{
    Loading *loading = data;
    EACH (Module, module, loading->program->modules)
        if (module->own)
            program_measure_module(loading->program, module);
    program_read_instructions(loading->program, &loading->error);
    return NULL;
}

static void side_by_side(Loading *loadings, int count, GThreadFunc work)
{
    for (int i = 0; i < count; i++)
        loadings[i].thread = g_thread_new("reader", work, &loadings[i]);
    for (int i = 0; i < count; i++)
        g_thread_join(loadings[i].thread);
}

/* Code that only one build describes would seem to have become inlined in it. */
static void describe_alike(Program *lacking, const Loading *other)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    EACH (const Module, module, lacking->modules)
        for (guint i = 0; module->own && i < module->image->symbols->len; i++) {
            const Function *function = AT(module->image->symbols, i)->function;
            if (!function->file)
                table_put(names, function->name, NULL);
        }
    EACH (Image, image, other->images)
        EACH (Symbol, symbol, image->symbols) {
            g_autofree char *name = symbol_source_name(symbol->name);
            if (!symbol->function->file || !g_hash_table_contains(names, name))
                continue;
            image_describe_by_name(image, symbol);
            if (!strchr(symbol->name, '.'))
                strings_add(lacking->undescribed, name);
        }
}

bool programs_read(Arena *arena, const Proof *const *proofs, Program **programs, int count,
                   GError **error)
{
    g_autofree Loading *loadings = g_new0(Loading, count);
    bool has_debug_info = true;
    for (int i = 0; i < count; i++) {
        programs[i] = arena_keep(arena, program_new(proofs[i]->recipe), program_free);
        loadings[i] = (Loading){programs[i],       proofs[i], arena_take_list(arena, strings_new()),
                                arena_list(arena), NULL,      NULL};
        if (!proofs[i]->files->len && !programs[i]->installed)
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
    for (int i = 0; i < count; i++)
        programs[i]->has_debug_info = has_debug_info;
    side_by_side(loadings, count, read_images);
    for (int i = 0; count == 2 && i < count; i++)
        describe_alike(programs[i], &loadings[1 - i]);
    side_by_side(loadings, count, read_code);
    bool read = true;
    for (int i = 0; i < count; i++) {
        if (read && loadings[i].error)
            read = pass_on(error, &loadings[i].error);
        g_clear_error(&loadings[i].error);
    }
    return read;
}
