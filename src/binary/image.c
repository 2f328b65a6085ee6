#include "binary/image.h"

#include "binary/elf_file.h"

bool image_has_section(const char *path, const char *name)
{
    g_auto(ElfFile) file = elf_file_open(path);
    return section_find(file.elf, name, &(Section){0});
}

void image_assign(Image *image, uint64_t start, uint64_t end)
{
    /* The linker leaves discarded code in the debug information, at address 0 or 1. */
    for (uint64_t at = start; image->owners && start >= image->low && at < MIN(end, image->high);
         at++)
        image->owners[at - image->low] = image->scopes->len;
}

void image_describe_by_name(Image *image, Symbol *symbol)
{
    Scope *scope = arena_make(image->functions->arena, Scope);
    symbol->function = functions_from_symbol(image->functions, symbol->name);
    *scope = (Scope){.function = symbol->function, .address = symbol->address};
    list_add(image->scopes, scope);
    image_assign(image, symbol->address, symbol->address + symbol->size);
}

Symbol *image_symbol_at(const Image *image, uint64_t address)
{
    guint first = 0, end = image->symbols->len;
    while (first < end) {
        guint middle = first + (end - first) / 2;
        Symbol *symbol = AT(image->symbols, middle);
        if (address < symbol->address)
            end = middle;
        else if (address - symbol->address >= symbol->size)
            first = middle + 1;
        else
            return symbol;
    }
    return NULL;
}

const Scope *image_scope_at(const Image *image, uint64_t address)
{
    bool inside = image->owners && address >= image->low && address < image->high;
    guint owner = inside ? image->owners[address - image->low] : 0;
    return owner ? AT(image->scopes, owner - 1) : NULL;
}

SymbolList *image_symbols_with_labels_in_data(const Image *image)
{
    SymbolList *found = list_new();
    g_auto(ElfFile) file = elf_file_open(image->path);
    Section table;
    Elf_Data *entries =
        section_find(file.elf, ".rela.dyn", &table) ? elf_getdata(table.handle, NULL) : NULL;
    GElf_Rela entry;
    for (int i = 0; entries && gelf_getrela(entries, i, &entry); i++) {
        Symbol *symbol =
            GELF_R_SYM(entry.r_info) ? NULL : image_symbol_at(image, (uint64_t)entry.r_addend);
        if (symbol && symbol->address != (uint64_t)entry.r_addend && !list_has(found, symbol))
            list_add(found, symbol);
    }
    return found;
}
