/* What tuning may change about a build, and the workloads that it goes by. */
#pragma once

#include "build/proof.h"

typedef enum { LEVER_FLAGS, LEVER_COMPILER, LEVER_LEVEL, LEVER_LTO, LEVER_PGO, LEVER_BOLT } Lever;

typedef struct {
    const char *name;
    Lever lever;
    const char *value;    /* flags, or the compiler */
    const Family *family; /* the only one that it suits; or a compiler's own */
    bool keeps_profile;   /* it acts only after the point where counts are taken */
    bool needs_pgo, needs_library;
} TuneChoice;
DEFINE_LIST(TuneChoiceList, const TuneChoice)

/* A set of choices, as bits in the order of the menu. */
typedef uint64_t Picks;
#define PICK(index) ((Picks)1 << (index))

typedef struct {
    const Study *study;
    const Variant *base;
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
