/* An ELF file or archive, open for reading. For this folder only. */
#pragma once

#include "base/files.h"

#include <gelf.h>

typedef struct {
    Descriptor fd;
    Elf *elf; /* NULL if it could not be read */
} ElfFile;

ElfFile elf_file_open(const char *path);
void elf_file_close(ElfFile *file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ElfFile, elf_file_close)

typedef struct {
    Elf_Scn *handle;
    GElf_Shdr header;
    const char *name;
} Section;

/* Start with a zeroed `section`. */
bool section_next(Elf *elf, Section *section);
bool section_find(Elf *elf, const char *name, Section *section);
/* False from the end of the dynamic section on. */
bool section_dynamic_entry(const Section *dynamic, int index, GElf_Dyn *entry);
/* Adds the names of the libraries that it asks for. */
void section_read_needed(Elf *elf, const Section *dynamic, Strings *needed);

/* Start with `*member` NULL, and go on until this is false. A plain object is its own only member.
 */
bool member_next(const ElfFile *file, Elf **member);
