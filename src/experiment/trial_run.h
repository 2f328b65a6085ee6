/* The first variant that is built tries the workloads, so that a mistake in one costs one build. */
#pragma once

#include "experiment/active.h"

/* Whether what `failed` did in a workload is no reason to think that `next` would fail too. */
bool fault_may_be_its_own(const ActiveVariant *failed, const ActiveVariant *next);
/* Takes `variant` out unbuilt, because of the failure of `failed`. */
void variant_spare(Store *store, ActiveVariant *variant, const ActiveVariant *failed);
/* Runs on `tried` the workloads that are in none of the `cells`, and that others have yet to train
 * on. Those that are sure to fail in that are taken out. */
bool try_training(Store *store, Launcher *launcher, const ActiveCellList *cells,
                  const ActiveVariant *tried, const ActiveVariantList *variants, GError **error);
