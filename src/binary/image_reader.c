#include "binary/image_reader.h"

#include "binary/debug_info.h"
#include "binary/elf_file.h"

#include <elfutils/libdwelf.h>

#define MOST_CODE_BYTES (UINT64_C(1) << 30)

static void read_sections(Image *image, Elf *elf)
{
    Arena *arena = image->functions->arena;
    for (Section section = {0}; section_next(elf, &section);) {
        const GElf_Shdr *header = &section.header;
        if (!(header->sh_flags & SHF_ALLOC) || !header->sh_size)
            continue;
        ImageSection *kept = arena_make(arena, ImageSection);
        *kept = (ImageSection){arena_text(arena, section.name), header->sh_addr, header->sh_size,
                               header->sh_flags & SHF_EXECINSTR};
        list_add(image->sections, kept);
        if (kept->executable) {
            image->low = MIN(image->low, kept->address);
            image->high = MAX(image->high, kept->address + kept->size);
        }
    }
}

/* Of aliases, the one with the plainest name comes first. */
static int compare_symbols(const void *a, const void *b)
{
    const Symbol *left = *(Symbol *const *)a, *right = *(Symbol *const *)b;
    if (left->address != right->address)
        return left->address < right->address ? -1 : 1;
    int longer = (int)strlen(left->name) - (int)strlen(right->name);
    return longer ? longer : strcmp(left->name, right->name);
}

static void read_symbols(Image *image, Elf *elf)
{
    /* The C runtime gives these no size, and BOLT does, which would look like new code. */
    static const char *const start_up_code[] = {"_init",
                                                "_fini",
                                                "frame_dummy",
                                                "register_tm_clones",
                                                "deregister_tm_clones",
                                                "__do_global_dtors_aux",
                                                NULL};
    Arena *arena = image->functions->arena;
    Section table;
    bool found = section_find(elf, ".symtab", &table) || section_find(elf, ".dynsym", &table);
    Elf_Data *entries = found ? elf_getdata(table.handle, NULL) : NULL;
    g_autoptr(SymbolList) all = list_new();
    GElf_Sym entry;
    for (int i = 0; entries && gelf_getsym(entries, i, &entry); i++) {
        const char *name = elf_strptr(elf, table.header.sh_link, entry.st_name);
        if (!name || !*name || GELF_ST_TYPE(entry.st_info) != STT_FUNC || !entry.st_size ||
            entry.st_value < image->low || entry.st_value >= image->high ||
            g_strv_contains(start_up_code, name))
            continue;
        Symbol *symbol = arena_make(arena, Symbol);
        *symbol = (Symbol){arena_text(arena, name),
                           entry.st_value,
                           entry.st_size,
                           NULL,
                           GELF_ST_BIND(entry.st_info) != STB_LOCAL,
                           strstr(name, ".cold") != NULL};
        list_add(all, symbol);
    }
    list_sort(all, compare_symbols);
    EACH (Symbol, symbol, all)
        if (!symbol_index || symbol->address != AT(all, symbol_index - 1)->address)
            list_add(image->symbols, symbol);
}

static void name_symbol(Image *image, Symbol *symbol)
{
    Functions *functions = image->functions;
    const Scope *scope = image_scope_at(image, symbol->address);
    while (scope && scope->caller)
        scope = scope->caller;
    if (!scope) {
        image_describe_by_name(image, symbol);
        return;
    }
    symbol->function = scope->function;
    if (g_str_has_prefix(symbol->name, "_Z") && !strchr(scope->function->name, '('))
        scope->function->name = arena_take_text(functions->arena, symbol_source_name(symbol->name));
}

/* Where distributions put what they strip from their libraries. */
static ElfFile open_debug_file(Elf *elf)
{
    const void *id = NULL;
    ssize_t size = dwelf_elf_gnu_build_id(elf, &id);
    g_autoptr(GString) path = g_string_new("/usr/lib/debug/.build-id/");
    for (ssize_t i = 0; i < size; i++)
        g_string_append_printf(path, i ? "%02x" : "%02x/", ((const guint8 *)id)[i]);
    return elf_file_open(g_string_append(path, ".debug")->str);
}

Image *image_read(Functions *functions, const char *path, bool with_debug_info)
{
    Arena *arena = functions->arena;
    g_auto(ElfFile) file = elf_file_open(path);
    GElf_Ehdr header;
    if (elf_kind(file.elf) != ELF_K_ELF || !gelf_getehdr(file.elf, &header))
        return NULL;
    Image *image = arena_make(arena, Image);
    *image = (Image){.path = arena_text(arena, path),
                     .functions = functions,
                     .sections = arena_list(arena),
                     .symbols = arena_list(arena),
                     .scopes = arena_list(arena),
                     .missing_debug_files = arena_list(arena),
                     .low = UINT64_MAX,
                     .is_x86 = header.e_machine == EM_X86_64 || header.e_machine == EM_386,
                     .has_fixed_address = header.e_type == ET_EXEC};
    read_sections(image, file.elf);
    g_auto(ElfFile) separate = open_debug_file(file.elf);
    read_symbols(image,
                 section_find(separate.elf, ".symtab", &(Section){0}) ? separate.elf : file.elf);
    if (image->low < image->high && image->high - image->low < MOST_CODE_BYTES)
        image->owners = arena_keep(arena, g_new0(guint, image->high - image->low), g_free);
    if (with_debug_info)
        debug_info_read(image);
    EACH (Symbol, symbol, image->symbols)
        name_symbol(image, symbol);
    return image;
}
