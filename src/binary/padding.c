#include "binary/padding.h"

#include "binary/elf_file.h"

#include <fcntl.h>

#define PROPERTIES ".note.gnu.property"

/* The sections that others refer to. One table holds the names of sections and of the symbol. */
enum { GAP_SECTION = 1, NAMES_SECTION };

/* The section borrows `bytes` until the file is written. */
static Elf_Data *add_section(Elf *elf, GString *names, const char *name, GElf_Shdr header,
                             void *bytes)
{
    header.sh_name = (GElf_Word)names->len;
    g_string_append_len(names, name, (gssize)strlen(name) + 1);
    Elf_Scn *section = elf_newscn(elf);
    Elf_Data *data = elf_newdata(section);
    if (!data)
        return NULL;
    data->d_buf = bytes;
    data->d_size = header.sh_size;
    data->d_align = header.sh_addralign;
    return gelf_update_shdr(section, &header) ? data : NULL;
}

static bool fill(Elf *elf, Elf *model, Padding padding)
{
    GElf_Ehdr header;
    if (!gelf_getehdr(model, &header) || !gelf_newehdr(elf, gelf_getclass(model)))
        return false;
    g_autoptr(GString) names = g_string_new_len("", 1);
    g_string_append_len(names, padding.symbol, (gssize)strlen(padding.symbol) + 1);
    g_autofree char *zeros = g_malloc0(padding.size);
    add_section(elf, names, padding.section,
                (GElf_Shdr){.sh_type = SHT_PROGBITS,
                            .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
                            .sh_size = padding.size,
                            .sh_addralign = 1},
                zeros);
    Elf_Data *text = add_section(elf, names, ".strtab",
                                 (GElf_Shdr){.sh_type = SHT_STRTAB, .sh_addralign = 1}, NULL);
    GElf_Sym room[2] = {0};
    Elf_Data *symbols =
        add_section(elf, names, ".symtab",
                    (GElf_Shdr){.sh_type = SHT_SYMTAB,
                                .sh_size = gelf_fsize(elf, ELF_T_SYM, 2, EV_CURRENT),
                                .sh_link = NAMES_SECTION,
                                .sh_info = 1,
                                .sh_addralign = 8},
                    room);
    /* One object without these would make the stack executable, and switch off hardening. */
    add_section(elf, names, ".note.GNU-stack",
                (GElf_Shdr){.sh_type = SHT_PROGBITS, .sh_addralign = 1}, NULL);
    Section properties;
    const Elf_Data *data =
        section_find(model, PROPERTIES, &properties) ? elf_rawdata(properties.handle, NULL) : NULL;
    properties.header.sh_addr = 0;
    if (data)
        add_section(elf, names, PROPERTIES, properties.header, data->d_buf);
    if (!text || !symbols)
        return false;
    symbols->d_type = ELF_T_SYM;
    text->d_buf = names->str;
    text->d_size = names->len;
    GElf_Ehdr own = {.e_type = ET_REL,
                     .e_machine = header.e_machine,
                     .e_version = EV_CURRENT,
                     .e_flags = header.e_flags,
                     .e_shstrndx = NAMES_SECTION};
    memcpy(own.e_ident, header.e_ident, EI_NIDENT);
    GElf_Sym symbol = {.st_name = 1,
                       .st_info = GELF_ST_INFO(STB_GLOBAL, STT_NOTYPE),
                       .st_other = STV_HIDDEN,
                       .st_shndx = GAP_SECTION};
    return gelf_update_sym(symbols, 1, &symbol) && gelf_update_ehdr(elf, &own) &&
           elf_update(elf, ELF_C_WRITE) >= 0;
}

bool padding_write(Padding padding, const char *model, const char *path, GError **error)
{
    g_auto(ElfFile) linked = elf_file_open(model);
    g_auto(ElfFile) file = {open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666), NULL};
    if (file.fd < 0)
        return fail_errno(error, "cannot write %s", path);
    file.elf = elf_begin(file.fd, ELF_C_WRITE, NULL);
    return fill(file.elf, linked.elf, padding) ||
           fail(error, "cannot write %s: %s", path, elf_errmsg(-1));
}
