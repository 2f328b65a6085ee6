/* The code that one variant ran, by source function, with the costs that a profiler found in it. */
#pragma once

#include "binary/disassembly.h"
#include "building/proof.h"
#include "profiler/profile.h"

/* Code that was inlined counts for the function that it came from, except in `symbol_bytes`. */
typedef struct {
    const Function *function;
    bool own; /* the build made it */
    uint64_t bytes, cold_bytes, symbol_bytes;
    uint64_t hash;      /* of its instructions, wherever they lie */
    GArray *costs;      /* a double for each round, up to its last with any; or NULL */
    double cost, calls; /* over all rounds */
    const Symbol *home; /* holds its costliest instruction, or else its first */
    double home_cost;
    FunctionList *jumps_to; /* those that its symbols may end in a direct jump to; or NULL */
} Facts;
DEFINE_LIST(FactsList, Facts)

/* A direct call, or a jump that stands for one. */
typedef struct {
    uint64_t address;
    const Function *callee;
    uint64_t block_bytes; /* of the straight run of code that holds it */
    bool after_last_return;
} Call;

typedef struct {
    const char *name;
    const Image *image; /* NULL for what is no file */
    const Link *link;   /* that made it, if it is own */
    bool own;
    bool sets_cold_apart; /* so that what is not set apart is hot */
    GArray *calls;
    GHashTable *callees;             /* for the address of each of those, its callee's Facts */
    GHashTable *costs, *call_counts; /* a double for an address */
} Module;
DEFINE_LIST(ModuleList, Module)

typedef struct {
    Arena *arena;
    const Recipe *recipe;
    const char *objdump;
    /* With no `build`, no module is own. Functions are then known only by their symbols, and no
     * instructions are read. */
    bool installed;
    bool has_debug_info;
    Strings *missing_debug_files;
    Strings *undescribed; /* functions for which only the other build has debug information */
    Functions *functions;
    ModuleList *modules;
    FactsList *all_facts;
    GHashTable *modules_by_path, *facts, *source_lines;
    GHashTable *jumping;    /* the families of the functions that may end in a jump to another */
    bool counts_whole_runs; /* and not one unit of work */
    guint round;            /* that costs go to */
    double weight;          /* what they are multiplied by */
} Program;

/* `image` may be NULL. */
Module *program_add_module(Program *program, const char *path, const Image *image);
/* Reads the symbols of a file that is new to it. */
Module *program_module(Program *program, const char *path);
/* The innermost. Code with no symbol counts for its file. */
const Function *program_function_at(Program *program, Place place);
Facts *program_facts(Program *program, const Function *function);
ProfileSink program_sink(Program *program);
/* The number for `address` in a table of a Module, or 0. */
double module_number(GHashTable *table, uint64_t address);
/* The text of a line of the source, or NULL. */
const char *program_source_line(Program *program, const char *file, int line);

#define CALL(module, index) (&g_array_index((module)->calls, Call, index))
