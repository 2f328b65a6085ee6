#include "stats/order.h"

GRand *random_stream(uint32_t seed, const char *purpose, int index)
{
    const guint32 parts[] = {seed, g_str_hash(purpose), (guint32)index};
    return g_rand_new_with_seed_array(parts, G_N_ELEMENTS(parts));
}

void shuffle(GRand *random, int *items, int count)
{
    for (int i = count - 1; i > 0; i--) {
        int other = g_rand_int_range(random, 0, i + 1), item = items[i];
        items[i] = items[other];
        items[other] = item;
    }
}

static int *random_permutation(GRand *random, int count)
{
    int *items = g_new(int, count);
    for (int i = 0; i < count; i++)
        items[i] = i;
    shuffle(random, items, count);
    return items;
}

/* A Williams square, whose first row is 0, 1, n-1, 2, n-2..., with rows and symbols shuffled. */
void balanced_order(uint32_t seed, const char *purpose, int round, int *order, int count)
{
    g_autoptr(GRand) random = random_stream(seed, purpose, round / count);
    g_autofree int *symbols = random_permutation(random, count);
    g_autofree int *rows = random_permutation(random, count);
    for (int position = 0; position < count; position++) {
        int first_row = position % 2 ? (position + 1) / 2 : count - position / 2;
        order[position] = symbols[(first_row + rows[round % count]) % count];
    }
}
