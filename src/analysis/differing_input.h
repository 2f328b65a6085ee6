/* Two variants whose workloads read different data do different work, whatever their code is. */
#pragma once

#include "model/results.h"

/* A short list of the data files that differ, such as "corpus.txt, tests/new.sql"; or NULL. A file
 * that only one of them read counts if both listed its folder. Results that were stored without
 * their data files give NULL. The caller frees the text. */
char *differing_input(const VariantResult *baseline, const VariantResult *variant);
