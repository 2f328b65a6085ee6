#include "binary/code.h"

#include "base/digest.h"
#include "binary/elf_file.h"

#include <fcntl.h>
#include <unistd.h>

/* Code and relocations know an import only by its place in this table. */
static void digest_symbols(GChecksum *digest, Elf *elf, const Section *table)
{
    Elf_Data *entries = elf_getdata(table->handle, NULL);
    GElf_Sym entry;
    for (int i = 0; entries && gelf_getsym(entries, i, &entry); i++)
        digest_text(digest, elf_strptr(elf, table->header.sh_link, entry.st_name));
}

static void digest_versions(GChecksum *digest, Elf *elf, const Section *table)
{
    Elf_Data *entries = elf_getdata(table->handle, NULL);
    GElf_Verneed library;
    GElf_Vernaux version;
    for (GElf_Word i = 0, at = 0;
         i < table->header.sh_info && gelf_getverneed(entries, (int)at, &library); i++) {
        for (GElf_Word j = 0, next = at + library.vn_aux;
             j < library.vn_cnt && gelf_getvernaux(entries, (int)next, &version); j++) {
            digest_text(digest, elf_strptr(elf, table->header.sh_link, version.vna_name));
            next += version.vna_next;
        }
        if (!library.vn_next)
            break;
        at += library.vn_next;
    }
}

Code *code_read(const char *path, const char *own_name)
{
    g_auto(ElfFile) file = elf_file_open(path);
    if (elf_kind(file.elf) != ELF_K_ELF)
        return NULL;
    Code *code = g_new0(Code, 1);
    code->needed = strings_new();
    g_autoptr(GChecksum) digest = digest_new();
    for (Section section = {0}; section_next(file.elf, &section);) {
        GElf_Word type = section.header.sh_type;
        if (!(section.header.sh_flags & SHF_ALLOC))
            continue;
        if (section.header.sh_flags & SHF_EXECINSTR)
            code->text_bytes += (int64_t)section.header.sh_size;
        if (type == SHT_DYNAMIC)
            section_read_needed(file.elf, &section, code->needed);
        if (type == SHT_DYNSYM)
            digest_symbols(digest, file.elf, &section);
        if (type == SHT_GNU_verneed)
            digest_versions(digest, file.elf, &section);
        const Elf_Data *data = elf_rawdata(section.handle, NULL);
        if (type == SHT_NOBITS)
            digest_number(digest, (double)section.header.sh_size);
        else if (data &&
                 (type == SHT_PROGBITS || type == SHT_INIT_ARRAY || type == SHT_FINI_ARRAY ||
                  type == SHT_RELA || type == SHT_REL || type == SHT_GNU_versym))
            digest_without(digest, data->d_buf, data->d_size, own_name);
    }
    digest_strings(digest, code->needed);
    code->hash = digest_key(digest);
    return code;
}

void code_free(Code *code)
{
    if (!code)
        return;
    g_free(code->hash);
    list_free(code->needed);
    g_free(code);
}

static GBytes *section_bytes(Elf *elf, const char *name, Section *section)
{
    const Elf_Data *data =
        section_find(elf, name, section) ? elf_rawdata(section->handle, NULL) : NULL;
    return g_bytes_new_static(data ? data->d_buf : NULL, data ? data->d_size : 0);
}

/* The position of the RPATH or RUNPATH entry, or -1. */
static int find_search_path(Elf *elf, Section *dynamic, GElf_Dyn *entry)
{
    bool found = section_find(elf, ".dynamic", dynamic);
    for (int i = 0; found && section_dynamic_entry(dynamic, i, entry); i++)
        if (entry->d_tag == DT_RPATH || entry->d_tag == DT_RUNPATH)
            return i;
    return -1;
}

static bool overwrite(const char *path, size_t offset, const void *bytes, size_t size,
                      GError **error)
{
    g_auto(Descriptor) fd = open(path, O_WRONLY | O_CLOEXEC);
    return (fd >= 0 && pwrite(fd, bytes, size, (off_t)offset) == (ssize_t)size) ||
           fail_errno(error, "cannot write %s", path);
}

/* CMake and Meson overwrite the path's string in place, or remove its entry. */
bool code_copy_search_path(const char *linked, const char *installed, const char *relinked,
                           GError **error)
{
    g_auto(ElfFile) before = elf_file_open(linked);
    g_auto(ElfFile) after = elf_file_open(installed);
    g_auto(ElfFile) target = elf_file_open(relinked);
    Section strings, dynamic;
    g_autoptr(GBytes) old_strings = section_bytes(before.elf, ".dynstr", &strings);
    g_autoptr(GBytes) new_strings = section_bytes(after.elf, ".dynstr", &strings);
    g_autoptr(GBytes) target_strings = section_bytes(target.elf, ".dynstr", &strings);
    GElf_Dyn wanted, present;
    bool has_path = find_search_path(after.elf, &dynamic, &wanted) >= 0;
    int position = find_search_path(target.elf, &dynamic, &present);

    if (!has_path && position >= 0) {
        size_t next = ((size_t)position + 1) * dynamic.header.sh_entsize, size = 0;
        g_autoptr(GBytes) entries = section_bytes(target.elf, ".dynamic", &dynamic);
        const char *bytes = g_bytes_get_data(entries, &size);
        g_autofree char *rest = g_memdup2(bytes + next, size - next);
        return overwrite(relinked, dynamic.header.sh_offset + next - dynamic.header.sh_entsize,
                         rest, size - next, error);
    }
    if (!has_path || g_bytes_equal(old_strings, new_strings))
        return true;

    /* The string table of an LTO relink has another order, so only the path itself is copied. */
    const char *path = wanted.d_un.d_val < g_bytes_get_size(new_strings)
                           ? (const char *)g_bytes_get_data(new_strings, NULL) + wanted.d_un.d_val
                           : NULL;
    const char *room =
        position >= 0 ? (const char *)g_bytes_get_data(target_strings, NULL) + present.d_un.d_val
                      : NULL;
    if (!path || !room || strlen(path) > strlen(room))
        return fail(error, "the library search path of %s was changed after linking",
                    path_name(installed));
    return overwrite(relinked, strings.header.sh_offset + present.d_un.d_val, path,
                     strlen(path) + 1, error);
}
