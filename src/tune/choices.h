/* Sets of a menu's choices, and those as variants. */
#pragma once

#include "tune/menu.h"

/* `picks` with one more, which replaces any that it excludes; unchanged if it does not suit. */
Picks menu_add(const Menu *menu, Picks picks, guint index);
/* Without `index`, and without what needed it. */
Picks menu_remove(const Menu *menu, Picks picks, guint index);
Picks menu_with_lever(const Menu *menu, Picks picks, Lever lever);
/* With each remedy that suits. */
Picks menu_with_remedies(const Menu *menu, Picks picks);
/* Only those that decide what is built. */
Picks menu_build_picks(const Menu *menu, Picks picks);
/* Only those that decide what a profile counts. */
Picks menu_profile_picks(const Menu *menu, Picks picks);
/* The study's own variant where one is the same by name and keys. */
const Variant *menu_variant(const Menu *menu, Picks picks);
