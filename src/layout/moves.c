#include "layout/moves.h"

#include <stdlib.h>

typedef struct {
    uint64_t address, size, original;
} Move;

/* With a number, since an archive may have several members of one name. */
static char *key_of(const InputSection *section, bool by_input, GHashTable *counts)
{
    const MapInput *input = section->input;
    g_autofree char *key = g_strdup_printf(
        "%s\n%s\n%s\n%" G_GUINT64_FORMAT, by_input ? input->file : "",
        by_input && input->member ? input->member : "", section->name, section->size);
    return g_strdup_printf("%s\n%d", key, table_count(counts, key));
}

/* The section of `to` for each of `from`. */
static GHashTable *pair_sections(const LinkMap *from, const LinkMap *to, bool by_input)
{
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                          counts_from = table_new(), counts_to = table_new();
    EACH (InputSection, section, to->sections)
        g_hash_table_insert(by_key, key_of(section, by_input, counts_to), section);
    GHashTable *pairs = g_hash_table_new(NULL, NULL);
    EACH (InputSection, section, from->sections) {
        g_autofree char *key = key_of(section, by_input, counts_from);
        g_hash_table_insert(pairs, section, g_hash_table_lookup(by_key, key));
    }
    return pairs;
}

static int by_address(const void *a, const void *b)
{
    const Move *left = a, *right = b;
    return (left->address > right->address) - (left->address < right->address);
}

/* The original's map may name temporary files, but it has the repeat's order. */
GArray *layout_moves_new(const LinkMap *relinked, const LinkMap *repeat, const LinkMap *original)
{
    g_autoptr(GHashTable) in_repeat = pair_sections(relinked, repeat, true),
                          in_original = pair_sections(repeat, original, false);
    GArray *moves = g_array_new(false, false, sizeof(Move));
    EACH (const InputSection, section, relinked->sections) {
        const InputSection *same =
            g_hash_table_lookup(in_original, g_hash_table_lookup(in_repeat, section));
        if (same)
            g_array_append_vals(moves, &(Move){section->address, section->size, same->address}, 1);
    }
    g_array_sort(moves, by_address);
    return moves;
}

static int find_move(const void *wanted, const void *thing)
{
    const Move *move = thing;
    uint64_t address = *(const uint64_t *)wanted;
    return address < move->address ? -1 : address - move->address >= move->size;
}

uint64_t layout_moves_undo(const GArray *moves, uint64_t address)
{
    const Move *move =
        moves->len ? bsearch(&address, moves->data, moves->len, sizeof(Move), find_move) : NULL;
    return move ? address - move->address + move->original : 0;
}
