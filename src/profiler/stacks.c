#include "profiler/stacks.h"

#include "base/files.h"

/* The counts of events; then for each stack its activity, whether it is cut short, its two
 * times and its frames. */
#define SAVED_STACK "(ibdda(ayt))"
#define SAVED "(dda" SAVED_STACK ")"

const char *const activity_names[] = {"user", "kernel", "lock",      "disk",    "network",
                                      "pipe", "sleep",  "run queue", "unknown", NULL};

static guint hash_stack(const void *thing)
{
    const Stack *stack = thing;
    guint hash = stack->activity;
    for (guint i = 0; i < stack->frames->len; i++)
        hash = 31 * hash + (guint)FRAME(stack, i).address;
    return hash;
}

static gboolean stacks_equal(const void *a, const void *b)
{
    const Stack *left = a, *right = b;
    bool equal = left->activity == right->activity && left->frames->len == right->frames->len;
    for (guint i = 0; equal && i < left->frames->len; i++)
        equal = FRAME(left, i).object == FRAME(right, i).object &&
                FRAME(left, i).address == FRAME(right, i).address;
    return equal;
}

Stacks *stacks_new(void)
{
    Arena *arena = arena_new();
    Stacks *stacks = arena_make(arena, Stacks);
    *stacks = (Stacks){.arena = arena,
                       .all = arena_list(arena),
                       .set = arena_take_table(arena, g_hash_table_new(hash_stack, stacks_equal))};
    return stacks;
}

void stacks_free(Stacks *stacks)
{
    arena_free(stacks->arena);
}

Stack *stacks_find(Stacks *stacks, Stack wanted)
{
    wanted.frames = wanted.frames ? wanted.frames : &(GArray){0};
    Stack *stack = g_hash_table_lookup(stacks->set, &wanted);
    if (!stack) {
        stack = arena_make(stacks->arena, Stack);
        *stack = wanted;
        stack->frames = g_array_append_vals(arena_array(stacks->arena, sizeof(Place)),
                                            wanted.frames->data, wanted.frames->len);
        g_hash_table_add(stacks->set, stack);
        list_add(stacks->all, stack);
    }
    return stack;
}

bool stacks_save(const Stacks *stacks, const char *path, GError **error)
{
    GVariantBuilder all = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a" SAVED_STACK));
    EACH (const Stack, stack, stacks->all) {
        if (stack->seconds + stack->idle_seconds <= 0)
            continue;
        GVariantBuilder frames = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(ayt)"));
        for (guint i = 0; i < stack->frames->len; i++)
            g_variant_builder_add(&frames, "(^ayt)", FRAME(stack, i).object,
                                  FRAME(stack, i).address);
        g_variant_builder_add(&all, SAVED_STACK, stack->activity, stack->cut_short, stack->seconds,
                              stack->idle_seconds, &frames);
    }
    g_autoptr(GVariant) saved = g_variant_new(SAVED, stacks->events, stacks->lost_events, &all);
    return file_write(path, g_variant_get_data(saved), (gssize)g_variant_get_size(saved), error);
}

Stacks *stacks_load(const char *path, GError **error)
{
    g_autoptr(GString) bytes = file_read(path, G_MAXSSIZE, error);
    if (!bytes)
        return NULL;
    g_autoptr(GVariant) saved =
        g_variant_new_from_data(G_VARIANT_TYPE(SAVED), bytes->str, bytes->len, false, NULL, NULL);
    Stacks *stacks = stacks_new();
    g_autoptr(GVariantIter) all = NULL;
    g_variant_get(saved, SAVED, &stacks->events, &stacks->lost_events, &all);
    GVariantIter *places = NULL;
    double seconds = 0, idle_seconds = 0;
    for (int activity, cut_short; g_variant_iter_loop(all, SAVED_STACK, &activity, &cut_short,
                                                      &seconds, &idle_seconds, &places);) {
        g_autoptr(GArray) frames = g_array_new(false, false, sizeof(Place));
        for (Place place; g_variant_iter_next(places, "(^&ayt)", &place.object, &place.address);) {
            place.object = g_intern_string(place.object);
            g_array_append_val(frames, place);
        }
        Stack *stack =
            stacks_find(stacks, (Stack){.activity = (Activity)CLAMP(activity, 0, FOR_UNKNOWN),
                                        .cut_short = cut_short,
                                        .frames = frames});
        stack->seconds += seconds;
        stack->idle_seconds += idle_seconds;
    }
    return stacks;
}
