/* Names the frames of a stack as the source has them. */
#pragma once

#include "explain/program.h"
#include "profiler/stacks.h"

#define CUT_SHORT "[cut short]"

/* Outermost first, from `main` or a thread's own first function, with the calls that were inlined.
 * Code that is not the build's own goes by the function that the build called. Never empty. */
FunctionList *frames_of(Program *program, const Stack *stack);
