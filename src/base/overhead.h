/* The time that buildoff spends on its own work: copying, hashing, proving and relinking. */
#pragma once

#include "base/base.h"

/* `g_auto(Overhead) timer = overhead_begin();` counts to the end of the scope. Scopes may nest. */
typedef double Overhead;
Overhead overhead_begin(void);
void overhead_end(const Overhead *began);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Overhead, overhead_end)

double overhead_seconds(void);
