/* A compiler, and all that differs between families of compilers. */
#pragma once

#include "model/study.h"

typedef struct Family Family;

typedef struct {
    const Family *family;
    char *cc, *cxx; /* absolute; `cxx` is NULL if there is none */
    char *name;     /* as in "gcc 12.2.0" */
    char *target;
    int major;
    char *identity; /* changes when the compiler is replaced */
} Toolchain;

typedef struct {
    int functions, executed;
} ProfileCounts;

typedef struct {
    Strings *compile, *link;
    const char *runtime;       /* the source to compile into each link; or NULL */
    Strings *for_sources;      /* see RULE_SOURCE_FLAG */
    const char *evidence_text; /* see RULE_EVIDENCE_TEXT */
    const char *count_text;    /* see RULE_COUNT_TEXT */
    Strings *remark_texts;
} StageFlags;

/* What the shim logged while the profile was applied: the texts of these LogEvents. */
typedef struct {
    const Strings *sources, *evidence, *counts, *remarks;
} ShimLog;

/* In counts of the profile. */
typedef struct {
    double total;
    double unused, partly_used; /* the second is of objects that applied only some of theirs */
    int branches;               /* that ran, where the evidence is only about those */
    Strings *names;             /* of the sources or functions that those belong to */
} ProfileUse;

struct Family {
    const char *cc, *cxx; /* the usual names */
    const char *macro;    /* predefined by this family, and by none before it in the table */
    const char *version_macros;
    /* The least debug information that names lines and inlined calls. NULL-ended. */
    const char *const *line_flags;
    const char *bolt_flag;  /* keeps it from doing what BOLT does better; or NULL */
    const char *stale_flag; /* lets it pass over counts that no longer fit; or NULL */
    /* A companion program such as "ar", that matches the compiler's version; or NULL. */
    char *(*find_tool)(const Toolchain *toolchain, const char *name);
    bool (*add_lto)(const Toolchain *toolchain, Lto lto, StageFlags *flags, GError **error);
    /* Fails if a tool that PGO needs is missing. May be NULL. */
    bool (*check_profiling)(const Toolchain *toolchain, GError **error);
    void (*add_instrumentation)(const Toolchain *toolchain, const char *profile, StageFlags *flags);
    /* Readies the files that training left in the folder `profile`, and counts what ran. */
    bool (*read_profile)(const Toolchain *toolchain, const char *profile, ProfileCounts *counts,
                         GError **error);
    void (*add_profile_use)(const Toolchain *toolchain, const char *profile, StageFlags *flags);
    /* Adds to `use`, whose `names` must exist. */
    bool (*weigh_use)(const Toolchain *toolchain, const char *profile, ShimLog logged,
                      ProfileUse *use, GError **error);
};

/* With no flags yet. `arena` owns the result. */
StageFlags *stage_flags_new(Arena *arena);

extern const Family gcc_family, clang_family;

void toolchain_free(Toolchain *toolchain);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Toolchain, toolchain_free)

/* The program that the compiler itself would run for `name`, or NULL. */
char *toolchain_program(const Toolchain *toolchain, const char *name);
/* The resolved path of the library file `name` that it would link; or NULL. */
char *toolchain_library(const Toolchain *toolchain, const char *name);
/* Whether it is ccache or the like. */
bool is_launcher(const char *path);
/* Searches PATH, passing over the stand-ins of launchers. */
char *find_real_program(const char *name);

/* Makes instrumented programs write their counts to `folder` and not to the profile. */
void profile_divert(GHashTable *environment, const char *folder);
/* Undoes that, and any such setting of the user's. */
void profile_undivert(GHashTable *environment);
