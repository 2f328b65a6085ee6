/* A linked program or library: its sections, its symbols, and whose source each byte came from. */
#pragma once

#include "binary/functions.h"

/* A function's own body, or one inlined copy of it. */
typedef struct Scope {
    Function *function;
    const struct Scope *caller; /* NULL unless it is inlined */
    const char *call_file;
    int call_line;
    uint64_t address; /* of some of its code */
    uint64_t unit;    /* its place in the debug information; 0 for none */
} Scope;
DEFINE_LIST(ScopeList, const Scope)

typedef struct {
    const char *name;
    uint64_t address, size;
    Function *function;
    bool global;
    bool cold; /* set apart as unlikely to run */
} Symbol;
DEFINE_LIST(SymbolList, Symbol)

typedef struct {
    const char *name;
    uint64_t address, size;
    bool executable;
} ImageSection;
DEFINE_LIST(ImageSectionList, const ImageSection)

typedef struct {
    const char *path;
    Functions *functions;
    ImageSectionList *sections; /* those that are loaded */
    SymbolList *symbols;        /* of code, by address */
    ScopeList *scopes;
    uint64_t low, high; /* the addresses of all code */
    guint *owners;      /* for each of them, 1 + its innermost scope's position; or NULL */
    bool is_x86, has_fixed_address;
    struct Dwarf *debug;          /* NULL unless it was read */
    Strings *missing_debug_files; /* of split DWARF */
} Image;

bool image_has_section(const char *path, const char *name);

/* These two give NULL where there is none. */
Symbol *image_symbol_at(const Image *image, uint64_t address);
const Scope *image_scope_at(const Image *image, uint64_t address);
/* Gives the code from `start` up to `end` to the scope that was added last. */
void image_assign(Image *image, uint64_t start, uint64_t end);
/* Makes all of the code of `symbol` a function of its name, as if it had no debug information. */
void image_describe_by_name(Image *image, Symbol *symbol);
/* The symbols that data points into the middle of, as the table of a computed goto does. */
SymbolList *image_symbols_with_labels_in_data(const Image *image);
