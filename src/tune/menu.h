/* What tuning may change about a build, and the workloads that it goes by. */
#pragma once

#include "building/proof.h"

/* A build may have any number of the first two kinds, and one of each other. */
typedef enum {
    LEVER_FLAGS,
    LEVER_LINK,
    LEVER_COMPILER,
    LEVER_LEVEL,
    LEVER_LTO,
    LEVER_PGO,
    LEVER_BOLT,
    LEVER_PRELOAD, /* it needs no build */
} Lever;

typedef struct {
    const char *name;
    Lever lever;
    const char *value;    /* flags, or the compiler, workload or library */
    const Family *family; /* the only one that it suits; or a compiler's own */
    double promise;     /* roughly the percent that it gains where it helps; it orders the search */
    bool keeps_profile; /* it acts only after the point where counts are taken */
    bool needs_pgo, needs_library;
    bool is_remedy; /* for a loss on workloads that were not trained on */
} TuneChoice;
DEFINE_LIST(TuneChoiceList, const TuneChoice)

static inline bool choice_is_flag(const TuneChoice *choice)
{
    return choice->lever == LEVER_FLAGS || choice->lever == LEVER_LINK;
}

/* A set of choices, as bits in the order of the menu. */
typedef uint64_t Picks;
#define PICK(index) ((Picks)1 << (index))

typedef struct {
    const Study *study;
    const Variant *base;
    VariantList *own_variants; /* the study's, before tuning added any */
    const Family *base_family;
    TuneChoiceList *choices; /* big levers first */
    Picks fixed;
    Strings *training, *searched, *held_out; /* names of workloads */
} Menu;

/* Decides the workloads. The study owns the result. */
Menu *menu_new(const Study *study, const Variant *base, const Strings *only_workloads,
               GError **error);
/* Decides the choices, by what is installed and by what the built base turned out to be. */
bool menu_fill(Menu *menu, const Proof *base, bool base_has_lto, GError **error);
