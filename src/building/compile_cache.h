/* ccache behind the shim, in the work folder, for all variants and revisions.
 *
 * ccache finds an object by its source and headers. It misses a header that appears where the
 * compile sought one in vain, and whatever else the compiler opens. So a record of what builds were
 * seen to use goes with the cache, and changes its keys when one of those does. A compile that
 * opens such a file within the build, as by #embed, is kept from the cache by helper/shim/ccache.c.
 */
#pragma once

#include "building/shim_rules.h"

#define COMPILE_CACHE_SIZE "5G"

typedef struct CompileCache CompileCache;

/* Call it just before the build step. NULL where there is no ccache, or the user has turned it off.
 * `arena` owns the result. */
CompileCache *compile_cache_open(Arena *arena, const Recipe *recipe);
void compile_cache_add_rules(const CompileCache *cache, ShimRuleList *rules);
/* Records what the step did, and adds to `trace` what cached compiles would have used. False if an
 * object from the cache may be stale; the same build, done again, can then be trusted. */
bool compile_cache_close(CompileCache *cache, Trace *trace);
