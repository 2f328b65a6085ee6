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
/* Uses every file in the folder `profile`, and adds what BOLT says of them to `counts`. */
bool bolt_optimise(const BoltJob *job, const char *profile, const char *output,
                   ProfileCounts *counts, GError **error);
