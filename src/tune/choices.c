#include "tune/choices.h"

static const TuneChoice *picked(const Menu *menu, Picks picks, Lever lever)
{
    EACH (const TuneChoice, choice, menu->choices)
        if ((picks & PICK(choice_index)) && choice->lever == lever)
            return choice;
    return NULL;
}

static Picks drop_unsuited(const Menu *menu, Picks picks)
{
    const TuneChoice *compiler = picked(menu, picks, LEVER_COMPILER);
    const Family *family = compiler ? compiler->family : menu->base_family;
    bool has_pgo = menu->base->build.pgo->len || picked(menu, picks, LEVER_PGO);
    EACH (const TuneChoice, choice, menu->choices)
        if ((choice->family && choice->family != family) || (choice->needs_pgo && !has_pgo))
            picks &= ~PICK(choice_index);
    return picks;
}

Picks menu_add(const Menu *menu, Picks picks, guint index)
{
    Lever lever = AT(menu->choices, index)->lever;
    bool excludes = !choice_is_flag(AT(menu->choices, index));
    if (excludes && picked(menu, menu->fixed, lever))
        return picks;
    EACH (const TuneChoice, choice, menu->choices)
        if (excludes && choice->lever == lever)
            picks &= ~PICK(choice_index);
    return drop_unsuited(menu, picks | PICK(index) | menu->fixed);
}

Picks menu_remove(const Menu *menu, Picks picks, guint index)
{
    return drop_unsuited(menu, (picks & ~PICK(index)) | menu->fixed);
}

Picks menu_with_lever(const Menu *menu, Picks picks, Lever lever)
{
    EACH (const TuneChoice, choice, menu->choices)
        if (choice->lever == lever)
            return menu_add(menu, picks, choice_index);
    return picks;
}

Picks menu_with_remedies(const Menu *menu, Picks picks)
{
    EACH (const TuneChoice, choice, menu->choices)
        if (choice->is_remedy)
            picks = menu_add(menu, picks, choice_index);
    return picks;
}

Picks menu_build_picks(const Menu *menu, Picks picks)
{
    EACH (const TuneChoice, choice, menu->choices)
        if (choice->lever == LEVER_PRELOAD)
            picks &= ~PICK(choice_index);
    return picks;
}

Picks menu_profile_picks(const Menu *menu, Picks picks)
{
    EACH (const TuneChoice, choice, menu->choices)
        if (choice->keeps_profile)
            picks &= ~PICK(choice_index);
    return picks;
}

static void apply(const Menu *menu, const TuneChoice *choice, Variant *variant)
{
    if (choice->lever == LEVER_COMPILER) {
        variant->build.cc = choice->value;
        variant->build.cxx = NULL;
    } else if (choice->lever == LEVER_LTO) {
        variant->build.lto = LTO_FULL;
    } else if (choice->lever == LEVER_PGO || choice->lever == LEVER_BOLT) {
        list_extend(choice->lever == LEVER_PGO ? variant->build.pgo : variant->build.bolt,
                    menu->training);
    } else if (choice->lever == LEVER_PRELOAD) {
        list_add(variant->run.preload, choice->value);
    } else {
        const char **flags =
            choice->lever == LEVER_LINK ? &variant->build.ldflags : &variant->build.flags;
        *flags = *flags && **flags
                     ? arena_printf(menu->study->arena, "%s %s", *flags, choice->value)
                     : choice->value;
    }
}

const Variant *menu_variant(const Menu *menu, Picks picks)
{
    if (!picks)
        return menu->base;
    Arena *arena = menu->study->arena;
    Variant *variant = study_derive_variant(menu->study, menu->base, "");
    g_autoptr(Strings) names = strings_new();
    if (menu->base != AT(menu->study->variants, 0))
        strings_add(names, menu->base->name);
    EACH (const TuneChoice, choice, menu->choices) {
        if (picks & PICK(choice_index)) {
            strings_add(names, choice->name);
            apply(menu, choice, variant);
        }
    }
    variant->name = arena_take_text(arena, strings_join(names, "+"));
    for (const Variant *rival; (rival = FIND(menu->study->variants, name, variant->name));) {
        if (variants_are_alike(rival, variant))
            return rival;
        variant->name = arena_printf(arena, "tuned-%s", variant->name);
    }
    return variant;
}
