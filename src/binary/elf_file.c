#include "binary/elf_file.h"

#include <fcntl.h>

ElfFile elf_file_open(const char *path)
{
    elf_version(EV_CURRENT);
    ElfFile file = {is_file(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1, NULL};
    if (file.fd >= 0)
        file.elf = elf_begin(file.fd, ELF_C_READ_MMAP, NULL);
    return file;
}

void elf_file_close(ElfFile *file)
{
    elf_end(file->elf);
    descriptor_close(&file->fd);
}

bool section_next(Elf *elf, Section *section)
{
    size_t names = 0;
    if (elf_kind(elf) != ELF_K_ELF || elf_getshdrstrndx(elf, &names) != 0)
        return false;
    section->handle = elf_nextscn(elf, section->handle);
    if (!section->handle || !gelf_getshdr(section->handle, &section->header))
        return false;
    const char *name = elf_strptr(elf, names, section->header.sh_name);
    section->name = name ? name : "";
    return true;
}

bool section_find(Elf *elf, const char *name, Section *section)
{
    for (*section = (Section){0}; section_next(elf, section);)
        if (g_str_equal(section->name, name))
            return true;
    return false;
}

bool member_next(const ElfFile *file, Elf **member)
{
    if (elf_kind(file->elf) != ELF_K_AR) {
        *member = *member ? NULL : file->elf;
        return *member;
    }
    Elf_Cmd command = *member ? elf_next(*member) : ELF_C_READ_MMAP;
    elf_end(*member);
    *member = elf_begin(file->fd, command, file->elf);
    return *member;
}

bool section_dynamic_entry(const Section *dynamic, int index, GElf_Dyn *entry)
{
    return gelf_getdyn(elf_getdata(dynamic->handle, NULL), index, entry) && entry->d_tag != DT_NULL;
}

void section_read_needed(Elf *elf, const Section *dynamic, Strings *needed)
{
    GElf_Dyn entry;
    for (int i = 0; section_dynamic_entry(dynamic, i, &entry); i++) {
        const char *name = entry.d_tag == DT_NEEDED
                               ? elf_strptr(elf, dynamic->header.sh_link, entry.d_un.d_val)
                               : NULL;
        if (name)
            strings_add(needed, path_name(name));
    }
}
