/* What is recorded of the machine that measures. */
#pragma once

#include "model/results.h"

Machine machine_describe(Arena *arena);
