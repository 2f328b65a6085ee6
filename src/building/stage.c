#include "building/stage.h"

#include "process/command.h"

StageFlags *stage_flags(Arena *arena, const Recipe *recipe, Stage stage, GError **error)
{
    StageFlags *flags = stage_flags_new(arena);
    const Toolchain *toolchain = recipe->toolchain;
    const Family *family = toolchain->family;
    g_autofree char *profile = recipe_plain_path(recipe, BUILD_PROFILE);
    strings_addf(flags->compile, "-fmacro-prefix-map=%s/" BUILD_TREE "=.", recipe->folder);
    Lto lto = recipe->spec->lto;
    if (lto == LTO_OFF)
        strings_add(flags->compile, "-fno-lto");
    else if (lto != LTO_UNSET && !family->add_lto(toolchain, lto, flags, error))
        return NULL;
    if (recipe->spec->bolt->len && family->bolt_flag)
        strings_add(flags->compile, family->bolt_flag);
    if (stage == STAGE_WITH_PROFILE)
        family->add_profile_use(toolchain, profile, flags);
    if (stage == STAGE_INSTRUMENTED) {
        family->add_instrumentation(toolchain, profile, flags);
        if (!(flags->runtime =
                  arena_take_text(arena, helper_file("sources/" PROFILE_RUNTIME, error))))
            return NULL;
    }
    return flags;
}
