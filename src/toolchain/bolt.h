/* LLVM's BOLT, which rearranges a linked program by a profile. */
#pragma once

#include "toolchain/toolchain.h"

#define BOLT_NOTE_SECTION ".note.bolt_info"
#define BOLT_LINK_OPTION "--emit-relocs"
/* A watcher process then saves the counts, which _exit and signals would lose, this often. */
#define BOLT_WATCHER_SECONDS 1

/* The real path of the newest llvm-bolt, by which alone it finds its runtime. */
char *bolt_find(GError **error);
Strings *bolt_instrument_options(bool with_watcher);
Strings *bolt_optimise_options(void);
/* The number before this, where it first stands in BOLT's log, weighs the counts that it applied.
 */
#define BOLT_APPLIED_TEXT " : executed instructions"
/* The option that leaves the symbols `names` as they are, or NULL for none. */
char *bolt_skip_option(const Strings *names);

typedef struct {
    const char *program;
    const char *input, *log;
    const char *skip; /* may be NULL */
} BoltJob;

/* The result writes its counts to files whose names start with `counts`. */
bool bolt_instrument(const BoltJob *job, const char *counts, bool with_watcher, const char *output,
                     GError **error);
/* Makes one file of all those in `folder`. */
bool bolt_merge(const BoltJob *job, const char *folder, const char *merged, GError **error);

typedef struct {
    ProfileCounts counts;
    double applied; /* see BOLT_APPLIED_TEXT */
} BoltOutcome;

/* `option` is one more, or NULL. */
bool bolt_optimise(const BoltJob *job, const char *counts, const char *option, const char *output,
                   BoltOutcome *outcome, GError **error);
/* The functions that the merged file `counts` has counts for. */
Strings *bolt_counted_functions(const char *counts);
/* Adds to `option`, which starts out empty, that a gap is to follow the symbol `name`. */
void bolt_add_gap(GString *option, const char *name, int bytes);
