#include "binary/object.h"

#include "binary/elf_file.h"

#define BITCODE_MAGIC "BC\xc0\xde"

bool object_is_build_product(const char *start, size_t size)
{
    static const char *const magics[] = {ELFMAG, "!<arch>\n", "!<thin>\n", BITCODE_MAGIC,
                                         "gpch", "CPCH",      "adcg",      "oncg"};
    bool binary = memchr(start, '\0', size) != NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(magics); i++)
        if (size >= strlen(magics[i]) && memcmp(start, magics[i], strlen(magics[i])) == 0)
            return binary || !g_ascii_isalpha(magics[i][0]);
    g_autofree char *text = g_strndup(start, size);
    return text && g_regex_match_simple("\\A(#! ?/.*\\s+)?# \\S+ - (a libtool (object|library) "
                                        "file|temporary wrapper script)",
                                        text, G_REGEX_RAW, 0);
}

static void add_file_symbols(Elf *object, Strings *names)
{
    Section table;
    Elf_Data *symbols =
        section_find(object, ".symtab", &table) ? elf_getdata(table.handle, NULL) : NULL;
    GElf_Sym symbol;
    for (int i = 0; symbols && gelf_getsym(symbols, i, &symbol); i++) {
        const char *name = elf_strptr(object, table.header.sh_link, symbol.st_name);
        if (name && GELF_ST_TYPE(symbol.st_info) == STT_FILE)
            strings_add(names, path_name(name));
    }
}

Strings *object_source_names(const char *path, const char *member)
{
    Strings *names = strings_new();
    g_auto(ElfFile) file = elf_file_open(path);
    for (Elf *object = NULL; member_next(&file, &object);) {
        const Elf_Arhdr *header = object != file.elf ? elf_getarhdr(object) : NULL;
        if (!header || g_strcmp0(header->ar_name, member) == 0)
            add_file_symbols(object, names);
    }
    return names;
}

static bool holds_lto_code(Elf *object)
{
    size_t size = 0;
    const char *bytes = elf_rawfile(object, &size);
    if (bytes && size >= strlen(BITCODE_MAGIC) &&
        memcmp(bytes, BITCODE_MAGIC, strlen(BITCODE_MAGIC)) == 0)
        return true;
    for (Section section = {0}; section_next(object, &section);)
        if (g_str_has_prefix(section.name, ".gnu.lto_"))
            return true;
    return false;
}

bool object_is_all_lto(const char *path)
{
    g_auto(ElfFile) file = elf_file_open(path);
    bool any = false, all = true;
    for (Elf *object = NULL; member_next(&file, &object);) {
        bool lto = holds_lto_code(object);
        any |= lto;
        all &= lto || elf_kind(object) != ELF_K_ELF; /* an archive's index is a member too */
    }
    return any && all;
}

bool object_imports_any(const char *path, const char *const *names)
{
    g_auto(ElfFile) file = elf_file_open(path);
    Section table;
    Elf_Data *symbols =
        section_find(file.elf, ".dynsym", &table) ? elf_getdata(table.handle, NULL) : NULL;
    GElf_Sym symbol;
    for (int i = 0; symbols && gelf_getsym(symbols, i, &symbol); i++)
        if (index_of(names, elf_strptr(file.elf, table.header.sh_link, symbol.st_name)) >= 0)
            return true;
    return false;
}

static bool is_marked_as_program(Elf *elf, const Section *dynamic)
{
    Elf_Data *entries = elf_getdata(dynamic->handle, NULL);
    GElf_Dyn entry;
    for (int i = 0; entries && gelf_getdyn(entries, i, &entry); i++)
        if (entry.d_tag == DT_FLAGS_1)
            return entry.d_un.d_val & DF_1_PIE;
    return false;
}

bool object_bypasses_libc(const char *path)
{
    g_auto(ElfFile) file = elf_file_open(path);
    Section section;
    if (!file.elf || elf_kind(file.elf) != ELF_K_ELF)
        return false;
    return section_find(file.elf, ".go.buildinfo", &section) ||
           (!section_find(file.elf, ".interp", &section) &&
            (!section_find(file.elf, ".dynamic", &section) ||
             is_marked_as_program(file.elf, &section)));
}
