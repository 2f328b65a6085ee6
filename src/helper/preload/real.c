#include "helper/preload/real.h"

#include "helper/preload/kernel.h"

#include <link.h>
#include <stdint.h>

/* The address of a weak symbol reads as NULL until the loader has relocated this library. */
#pragma weak _r_debug
/* musl's loader gives its list under this name, in the same form. */
extern const struct r_debug *musl_debug __asm__("_dl_debug_addr") __attribute__((weak));

typedef ElfW(Dyn) DynamicEntry;
typedef ElfW(Sym) Symbol;

extern DynamicEntry own_dynamic_section[] __asm__("_DYNAMIC") __attribute__((visibility("hidden")));

/* The dynamic symbols of one loaded program or library. */
typedef struct {
    uintptr_t base;
    const DynamicEntry *dynamic;
} SymbolTable;

enum { OLD_VERSION = 0x8000, SMALLEST_PAGE = 4096 };

static const void *part_of(SymbolTable table, long tag)
{
    for (const DynamicEntry *entry = table.dynamic; entry && entry->d_tag != DT_NULL; entry++) {
        /* On most processors, but not all, the loader has already added the base. */
        uintptr_t place = entry->d_un.d_ptr;
        if (entry->d_tag == tag)
            return (const void *)(place < table.base ? table.base + place : place);
    }
    return NULL;
}

/* The symbol at `index`, if it is the default definition of `name`. */
static const Symbol *definition_at(SymbolTable table, uint32_t index, const char *name)
{
    const Symbol *symbols = part_of(table, DT_SYMTAB);
    const uint16_t *versions = part_of(table, DT_VERSYM);
    const char *names = part_of(table, DT_STRTAB);
    if (!symbols || !names || symbols[index].st_shndx == SHN_UNDEF ||
        (versions && versions[index] & OLD_VERSION))
        return NULL;
    for (const char *own = names + symbols[index].st_name; *own == *name; own++, name++)
        if (!*name)
            return &symbols[index];
    return NULL;
}

/* A GNU hash table is a header, a Bloom filter, the index of each bucket's first symbol, and the
 * hash of each symbol. The lowest bit of a hash marks the last symbol of its bucket. */
static const Symbol *search_gnu_hash(SymbolTable table, const uint32_t *header, const char *name)
{
    uint32_t bucket_count = header[0], first_hashed = header[1], hash = 5381;
    const uint32_t *buckets = header + 4 + header[2] * (sizeof(ElfW(Addr)) / sizeof *header),
                   *hashes = buckets + bucket_count;
    for (const char *letter = name; *letter; letter++)
        hash = hash * 33 + (unsigned char)*letter;
    for (uint32_t index = bucket_count ? buckets[hash % bucket_count] : 0; index; index++) {
        uint32_t own = hashes[index - first_hashed];
        const Symbol *symbol = (own | 1) == (hash | 1) ? definition_at(table, index, name) : NULL;
        if (symbol || own & 1)
            return symbol;
    }
    return NULL;
}

static const Symbol *search(SymbolTable table, const char *name)
{
    const uint32_t *gnu_hash = part_of(table, DT_GNU_HASH);
    if (gnu_hash)
        return search_gnu_hash(table, gnu_hash, name);
    /* The older kind of table is rare, so it is used only for its count of symbols. */
    const Elf_Symndx *old_hash = part_of(table, DT_HASH);
    const Symbol *symbol = NULL;
    for (uint32_t index = 0; old_hash && !symbol && index < old_hash[1]; index++)
        symbol = definition_at(table, index, name);
    return symbol;
}

static void *address_in(SymbolTable table, const char *name)
{
    const Symbol *symbol = search(table, name);
    if (!symbol)
        return NULL;
    uintptr_t address = table.base + symbol->st_value;
    /* An ifunc's resolver that is told of no hardware features picks the plainest code. */
    if (ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC)
        return ((void *(*)(uint64_t, void *))address)(0, NULL);
    return (void *)address;
}

/* Where the kernel put the loader's ELF header, or 0 if /proc does not say. */
static uintptr_t loader_base(void)
{
    uintptr_t base = 0, program = 0;
    KernelFile file;
    kernel_file_open(&file, "/proc/self/auxv");
    for (ElfW(auxv_t) entry; kernel_file_read(&file, &entry, sizeof entry);) {
        if (entry.a_type == AT_BASE)
            base = entry.a_un.a_val;
        else if (entry.a_type == AT_PHDR)
            program = entry.a_un.a_val & ~(uintptr_t)(SMALLEST_PAGE - 1);
    }
    kernel_file_close(&file);
    /* After `ld.so ./program`, the kernel takes the loader for the program. */
    return base ? base : program;
}

/* The head of the loader's list. The libraries that the program started with never leave the list,
 * and libc is one of them, so no lock is needed to follow it that far. */
static const struct link_map *first_loaded(void)
{
    if (&_r_debug && _r_debug.r_map)
        return _r_debug.r_map;
    if (&musl_debug)
        return musl_debug->r_map;
    uintptr_t base = loader_base();
    const ElfW(Ehdr) *header = (const void *)base;
    for (int i = 0; header && i < header->e_phnum; i++) {
        const ElfW(Phdr) *segment = (const ElfW(Phdr) *)(base + header->e_phoff) + i;
        if (segment->p_type != PT_DYNAMIC)
            continue;
        const struct r_debug *list =
            address_in((SymbolTable){base, (const void *)(base + segment->p_vaddr)}, "_r_debug");
        return list ? list->r_map : NULL;
    }
    return NULL;
}

void *real_function(const char *name)
{
    bool is_after_this = false;
    for (const struct link_map *loaded = first_loaded(); loaded; loaded = loaded->l_next) {
        SymbolTable table = {loaded->l_addr, loaded->l_ld};
        /* libc comes before this library if it is preloaded too. */
        bool may_have_it = is_after_this || search(table, "gnu_get_libc_version");
        void *address = may_have_it ? address_in(table, name) : NULL;
        if (address)
            return address;
        is_after_this |= loaded->l_ld == own_dynamic_section;
    }
    static const char message[] = "buildoff: a preloaded library cannot find a function of libc\n";
    kernel_call(SYS_write, 2, (long)message, sizeof message - 1);
    __builtin_trap();
}
