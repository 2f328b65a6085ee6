#include "binary/linkage.h"

#include "binary/elf_file.h"

typedef struct {
    Elf *elf;
    Linkage *linkage;
    bool (*wanted)(const char *name);
} Reader;

static void add_name(const Reader *reader, GHashTable *set, size_t strings, const GElf_Sym *symbol)
{
    const char *name = elf_strptr(reader->elf, strings, symbol->st_name);
    if (name && reader->wanted(name))
        table_set(set, name, NULL);
}

static void read_functions(const Reader *reader, const Section *table, GHashTable *set)
{
    Elf_Data *symbols = elf_getdata(table->handle, NULL);
    GElf_Sym symbol;
    for (int i = 0; symbols && gelf_getsym(symbols, i, &symbol); i++) {
        int type = GELF_ST_TYPE(symbol.st_info);
        if (symbol.st_shndx != SHN_UNDEF && (type == STT_FUNC || type == STT_GNU_IFUNC))
            add_name(reader, set, table->header.sh_link, &symbol);
    }
}

/* The number of the symbol that a relocation names, or -1 after the last. */
static int relocated_symbol(const Section *table, Elf_Data *entries, int index)
{
    GElf_Rela with_addend;
    GElf_Rel plain;
    if (table->header.sh_type == SHT_RELA)
        return gelf_getrela(entries, index, &with_addend) ? (int)GELF_R_SYM(with_addend.r_info)
                                                          : -1;
    return gelf_getrel(entries, index, &plain) ? (int)GELF_R_SYM(plain.r_info) : -1;
}

static void read_relocations(const Reader *reader, const Section *table)
{
    Elf_Scn *section = elf_getscn(reader->elf, table->header.sh_link);
    Elf_Data *entries = elf_getdata(table->handle, NULL), *symbols = elf_getdata(section, NULL);
    GElf_Shdr header;
    GElf_Sym symbol;
    if (!entries || !symbols || !gelf_getshdr(section, &header))
        return;
    for (int i = 0, number; (number = relocated_symbol(table, entries, i)) >= 0; i++)
        if (number && gelf_getsym(symbols, number, &symbol))
            add_name(reader, reader->linkage->bound, header.sh_link, &symbol);
}

const Linkage *linkage_read(Arena *arena, const char *path, bool (*wanted)(const char *name))
{
    Linkage *linkage = arena_make(arena, Linkage);
    *linkage = (Linkage){.exported = arena_take_table(arena, table_new()),
                         .defined = arena_take_table(arena, table_new()),
                         .bound = arena_take_table(arena, table_new()),
                         .needed = arena_take_list(arena, strings_new()),
                         .stripped = true};
    g_auto(ElfFile) file = elf_file_open(path);
    const Reader reader = {file.elf, linkage, wanted};
    for (Section section = {0}; section_next(file.elf, &section);) {
        GElf_Word type = section.header.sh_type;
        linkage->stripped &= type != SHT_SYMTAB;
        if (type == SHT_DYNSYM)
            read_functions(&reader, &section, linkage->exported);
        if (type == SHT_DYNSYM || type == SHT_SYMTAB)
            read_functions(&reader, &section, linkage->defined);
        if ((type == SHT_RELA || type == SHT_REL) && (section.header.sh_flags & SHF_ALLOC))
            read_relocations(&reader, &section);
        if (type == SHT_DYNAMIC)
            section_read_needed(file.elf, &section, linkage->needed);
    }
    return linkage;
}

bool linkage_has_text(const char *path, const char *text)
{
    g_auto(ElfFile) file = elf_file_open(path);
    Section section;
    const Elf_Data *data =
        section_find(file.elf, ".rodata", &section) ? elf_rawdata(section.handle, NULL) : NULL;
    if (!data || !data->d_buf)
        return false;
    const char *start = data->d_buf, *end = start + data->d_size;
    for (const char *at = start; (at = memmem(at, (size_t)(end - at), text, strlen(text) + 1));
         at++)
        if (at == start || !g_ascii_isprint(at[-1]))
            return true;
    return false;
}
