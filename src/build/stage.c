#include "build/stage.h"

/* The runtime saves the counts of programs that end by _exit or by a signal. */
static void add_profile_runtime(const Recipe *recipe, StageFlags *flags)
{
    strings_add(flags->link, "-Xlinker");
    list_add(flags->link, recipe_path(recipe, BUILD_RUNTIME));
    strings_add(flags->shared_link, "-Wl,--wrap=exit");
    strings_add(flags->link, "-Wl,--wrap=_exit,--wrap=_Exit,--wrap=quick_exit");
    strings_add(flags->link, "-Wl,--wrap=sigaction,--wrap=signal,--wrap=__sysv_signal");
    /* A library must outlive dlclose, since other modules hold its dump function. */
    strings_add(flags->shared_link, "-Wl,-z,nodelete");
}

StageFlags *stage_flags(Arena *arena, const Recipe *recipe, Stage stage, GError **error)
{
    StageFlags *flags = arena_make(arena, StageFlags);
    *flags = (StageFlags){
        arena_take_list(arena, strings_new()), arena_take_list(arena, strings_new()),
        arena_take_list(arena, strings_new()), arena_take_list(arena, strings_new()), NULL};
    const Toolchain *toolchain = recipe->toolchain;
    const Family *family = toolchain->family;
    g_autofree char *profile = recipe_path(recipe, BUILD_PROFILE);
    strings_addf(flags->compile, "-fmacro-prefix-map=%s/" BUILD_TREE "=.", recipe->folder);
    Lto lto = recipe->spec->lto;
    if (lto == LTO_OFF)
        strings_add(flags->compile, "-fno-lto");
    else if (lto != LTO_UNSET && !family->add_lto(toolchain, lto, flags, error))
        return NULL;
    if (recipe->spec->bolt->len && family->bolt_flag)
        strings_add(flags->compile, family->bolt_flag);
    if (stage == STAGE_WITH_PROFILE)
        family->add_profile_use(profile, flags);
    if (stage == STAGE_INSTRUMENTED) {
        family->add_instrumentation(toolchain, profile, flags);
        add_profile_runtime(recipe, flags);
    }
    return flags;
}
