/* The Backend that really runs things. Every round of every command goes through it. */
#pragma once

#include "experiment/round_state.h"

/* Borrows `rounds`. */
Backend rounds_backend(Rounds *rounds);
