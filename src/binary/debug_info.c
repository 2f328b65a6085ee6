#include "binary/debug_info.h"

#include "binary/elf_file.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

typedef struct {
    ElfFile file;
    Dwarf *dwarf;
} OpenFile;

typedef struct {
    Image *image;
    GHashTable *declared; /* the Function for the DIE that names it */
    Dwarf_Off unit;
} Walk;

static const char *text_of(Dwarf_Die *die, unsigned name)
{
    return dwarf_formstring(dwarf_attr_integrate(die, name, &(Dwarf_Attribute){0}));
}

static int number_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr_integrate(die, name, &(Dwarf_Attribute){0}), &number);
    return (int)number;
}

/* Under LTO the attribute may lie in another unit than `die`, with its own table of files. */
static const char *file_of(const Image *image, Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word index = 0;
    Dwarf_Die unit;
    Dwarf_Files *files = NULL;
    if (dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &index) != 0 ||
        !dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
        dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return NULL;
    return functions_path(image->functions, text_of(&unit, DW_AT_comp_dir),
                          dwarf_filesrc(files, index, NULL, NULL));
}

static Function *function_of(const Walk *walk, Dwarf_Die *die)
{
    Dwarf_Die origin;
    if (dwarf_formref_die(dwarf_attr(die, DW_AT_abstract_origin, &(Dwarf_Attribute){0}), &origin))
        die = &origin;
    Function *function = g_hash_table_lookup(walk->declared, die->addr);
    const char *name = function ? NULL : text_of(die, DW_AT_name);
    const char *mangled = function ? NULL : text_of(die, DW_AT_linkage_name);
    if (name || mangled) {
        function = functions_declare(walk->image->functions, name ? name : mangled, mangled,
                                     file_of(walk->image, die, DW_AT_decl_file),
                                     number_of(die, DW_AT_decl_line));
        g_hash_table_insert(walk->declared, die->addr, function);
    }
    return function;
}

/* NULL if `die` has no code. */
static const Scope *add_scope(const Walk *walk, Dwarf_Die *die, const Scope *caller)
{
    Image *image = walk->image;
    Scope *scope = NULL;
    Dwarf_Addr base = 0, start = 0, end = 0;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;) {
        Function *function = start < end && start >= image->low ? function_of(walk, die) : NULL;
        if (!function)
            continue;
        if (!scope) {
            scope = arena_make(image->functions->arena, Scope);
            *scope = (Scope){function,
                             caller,
                             caller ? file_of(image, die, DW_AT_call_file) : NULL,
                             number_of(die, DW_AT_call_line),
                             start,
                             walk->unit};
            list_add(image->scopes, scope);
        }
        image_assign(image, start, end);
    }
    return scope;
}

/* Outer scopes come first, so that inner ones take their code from them. */
static void visit_children(const Walk *walk, Dwarf_Die *parent, const Scope *outer)
{
    Dwarf_Die die;
    for (int missing = dwarf_child(parent, &die); !missing; missing = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        const Scope *scope = tag == DW_TAG_subprogram ? add_scope(walk, &die, NULL)
                             : tag == DW_TAG_inlined_subroutine && outer
                                 ? add_scope(walk, &die, outer)
                                 : NULL;
        visit_children(walk, &die, scope ? scope : outer);
    }
}

static void close_file(void *thing)
{
    OpenFile *open = thing;
    dwarf_end(open->dwarf);
    elf_file_close(&open->file);
    g_free(open);
}

static const char *split_file_of(Dwarf_Die *unit)
{
    const char *name = text_of(unit, DW_AT_dwo_name);
    name = name ? name : text_of(unit, DW_AT_GNU_dwo_name);
    return name ? path_name(name) : "?";
}

void debug_info_read(Image *image)
{
    OpenFile *open = arena_keep(image->functions->arena, g_new0(OpenFile, 1), close_file);
    open->file = elf_file_open(image->path);
    image->debug = open->dwarf = dwarf_begin_elf(open->file.elf, DWARF_C_READ, NULL);
    g_autoptr(GHashTable) declared = g_hash_table_new(NULL, NULL);
    Dwarf_Die unit, split;
    uint8_t type = 0;
    for (Dwarf_CU *next = NULL; image->debug && dwarf_get_units(image->debug, next, &next, NULL,
                                                                &type, &unit, &split) == 0;) {
        /* Of split DWARF, only the table of lines is here. libdw finds the file with the rest. */
        Dwarf_Die *full = type == DW_UT_skeleton ? &split : &unit;
        if (full->addr)
            visit_children(&(Walk){image, declared, dwarf_dieoffset(&unit)}, full, NULL);
        else if (type == DW_UT_skeleton)
            list_add(image->missing_debug_files, split_file_of(&unit));
    }
}

const char *debug_info_place(const Image *image, uint64_t address, int *line)
{
    const Scope *scope = image_scope_at(image, address);
    Dwarf_Die unit;
    Dwarf_Line *row = scope && scope->unit && dwarf_offdie(image->debug, scope->unit, &unit)
                          ? dwarf_getsrc_die(&unit, address)
                          : NULL;
    *line = 0;
    if (!row || dwarf_lineno(row, line) != 0)
        return NULL;
    return functions_path(image->functions, text_of(&unit, DW_AT_comp_dir),
                          dwarf_linesrc(row, NULL, NULL));
}
