/* The files of an export that are generated. For this folder only. */
#pragma once

#include "building/proof.h"

typedef struct {
    Arena *arena;
    const char *variant;
    Preloading preloading;
    const Proof *proof;
    const Recipe *recipe;
    const char *folder;
    const char *study;       /* where $STUDY now lies, relative to `folder` */
    Strings *patches;        /* likewise */
    const char *landmark;    /* a file by which the root of the source is known; or NULL */
    const char *copied_from; /* the folder that files/ stands for */
    Strings *folders;        /* that the commands expect within files/, which may be empty */
    Strings *needed, *needed_to_train; /* the variables that build.sh must be given */
    /* For each file that BOLT works on: its path in the build's folder, the number of its counts in
     * bolt/, their applied weight, and the option for what to leave alone. */
    Strings *bolt_files, *bolt_counts, *bolt_applied, *bolt_skips;
    Strings *linked;   /* the names of the preloaded libraries that the programs are to link */
    Strings *unlinked; /* the others, which whoever runs them must preload */
} Export;

/* A format for the option that links the library of that name, though no symbol may need it. */
#define LINK_LIBRARY_OPTION "-Wl,--push-state,--no-as-needed,-l:%s,--pop-state"

/* Copies the user's files that building and training were seen to read into files/. */
bool export_study_files(Export *export, GError **error);
/* The counts for PGO and for BOLT, and what weight of them the measured build applied. */
bool export_profiles(Export *export, GError **error);
/* Sorts the preloaded libraries, and copies those that the system does not have. */
bool export_preload(Export *export, GError **error);
/* recipe.sh: the variables and functions that build.sh works from. */
bool export_recipe(Export *export, GError **error);
/* README.md, and the flags for Make, CMake and Meson. */
bool export_notes(const Export *export, const char *measured, GError **error);
/* Whether `flag` gives LTO the number of this machine's CPUs. */
static inline bool is_lto_job_count(const char *flag)
{
    return g_regex_match_simple("^-flto(-jobs)?=\\d+$", flag, G_REGEX_RAW, 0);
}
