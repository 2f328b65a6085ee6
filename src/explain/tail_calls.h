/* A function that ends by jumping to another leaves no frame. Where only one build does that, the
 * same work would have two paths, and seem a gain in one and a loss in the other. */
#pragma once

#include "explain/program.h"

/* What one build's stacks show. */
typedef struct {
    const Program *program;
    GHashTable *calls; /* the pairs of caller and callee that were seen */
} SeenCalls;

/* `arena` owns its parts. */
SeenCalls seen_calls_new(Arena *arena, const Program *program);
/* In these two, `frames` are outermost first. */
void seen_calls_add(const SeenCalls *seen, const FunctionList *frames);
/* Takes out the frames that the `other` build was seen to skip, and can skip by a jump. */
void seen_calls_align(const SeenCalls *other, FunctionList *frames);
