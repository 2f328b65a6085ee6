/* Reproducible randomness. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* The same three arguments always give the same stream. */
GRand *random_stream(uint32_t seed, const char *purpose, int index);
void shuffle(GRand *random, int *items, int count);

/* Fills `order` with 0..count-1 for one round. Within each block of `count` rounds everyone takes
 * every position once, and who follows whom is balanced too. */
void balanced_order(uint32_t seed, const char *purpose, int round, int *order, int count);
