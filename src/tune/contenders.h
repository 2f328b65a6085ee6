/* What the fresh rounds say of the builds that a search ends with, and which of them wins. */
#pragma once

#include "analysis/gate.h"
#include "tune/menu.h"

typedef struct {
    const Variant *variant;
    Ratio cost;     /* over the base's, on the searched workloads */
    bool confirmed; /* that is shown to be a gain */
    /* Whether it runs reliably, and is shown to lose no more than the study's `max_loss` on each
     * held-out workload. */
    GateStatus safety;
    const Comparison *worst; /* of those that give it that status; NULL if it is safe or has none */
    const char
        *fails_on; /* a workload where some of its runs fail, and none of the base's; or NULL */
} Contender;
DEFINE_LIST(ContenderList, Contender)

/* The geometric mean over the searched workloads of the cost of `variant` over that of `other`. */
Ratio contender_cost(const Menu *menu, const Analysis *analysis, const char *variant,
                     const char *other);
/* Fills in all but `variant`. */
void contender_judge(Contender *contender, const Menu *menu, const Analysis *analysis);
/* The cheapest of those that are confirmed and safe, with close calls going to the earlier; or
 * NULL. */
const Contender *contenders_winner(const ContenderList *contenders);
