#include "explain/profile_stacks.h"

#include "explain/frames.h"
#include "explain/tail_calls.h"

typedef struct {
    Profile *profile;
    Program *program;
    SeenCalls *seen; /* for each side */
    bool to_functions;
    int side, round;
    Usage usage;
} Run;

static void note_calls(const Run *run, Stacks *stacks)
{
    EACH (const Stack, stack, stacks->all) {
        g_autoptr(FunctionList) frames = frames_of(run->program, stack);
        seen_calls_add(&run->seen[run->side], frames);
    }
}

static void add_stack(const Run *run, const Stack *stack)
{
    Profile *profile = run->profile;
    double cost = stack->seconds / run->usage.work;
    bool waits = activity_is_waiting(stack->activity);
    g_autoptr(FunctionList) frames = frames_of(run->program, stack);
    seen_calls_align(&run->seen[AFTER - run->side], frames);
    if (stack->idle_seconds > 0)
        call_tree_add(profile->tree, TREE_OF_IDLING, frames, run->side, run->round,
                      stack->idle_seconds / run->usage.work);
    if (stack->seconds <= 0)
        return;
    call_tree_add(profile->tree, waits ? (int)stack->activity : TREE_OF_RUNNING, frames, run->side,
                  run->round, cost);
    ROUND_TIMES(profile, run->round).of[run->side][stack->activity] += cost;
    profile->with_stack[run->side] += stack->frames->len ? cost / profile->rounds : 0;
    profile->cut_short[run->side] += stack->cut_short ? cost / profile->rounds : 0;
    if (run->to_functions && !waits)
        program_sink(run->program)
            .add_cost(run->program,
                      stack->activity == IN_KERNEL ? (Place){KERNEL_OBJECT, 0}
                      : stack->frames->len         ? FRAME(stack, 0)
                                                   : (Place){UNKNOWN_OBJECT, 0},
                      stack->seconds);
}

static void add_costs(const Run *run, Stacks *stacks)
{
    Profile *profile = run->profile;
    const Usage *usage = &run->usage;
    run->program->round = (guint)run->round;
    run->program->weight = 1 / usage->work;
    ROUND_TIMES(profile, run->round).wall[run->side] = usage->wall / usage->work;
    profile->ticks[run->side] += profile->sampling.tick_seconds / usage->work / profile->rounds;
    profile->events += stacks->events + stacks->lost_events;
    profile->lost_events += stacks->lost_events;
    if (!profile->sampling.rights.sees_kernel && usage->of[USAGE_SYSTEM] > 0)
        stacks_find(stacks, (Stack){.activity = IN_KERNEL})->seconds += usage->of[USAGE_SYSTEM];
    EACH (const Stack, stack, stacks->all)
        add_stack(run, stack);
}

bool profile_add_stacks(Profile *profile, Program *const *programs, const Recorder *recorder,
                        const Series *series, bool to_functions, GError **error)
{
    static void (*const passes[])(const Run *, Stacks *) = {note_calls, add_costs};
    const Selection *selection = &profile->selection;
    g_autoptr(Arena) arena = arena_new();
    SeenCalls seen[SIDES];
    profile->tree->rounds = profile->rounds = rounds_valid(series);
    g_array_set_size(profile->times, (guint)profile->rounds);
    for (int side = 0; side < SIDES; side++) {
        int position = selection_position(selection, side);
        seen[side] = seen_calls_new(arena, programs[position]);
        profile->relinked[side] = strings_have(series->relinked, AT(selection->variants, position));
    }
    for (size_t pass = 0; pass < G_N_ELEMENTS(passes); pass++) {
        for (guint i = 0, valid = 0; i < series->rounds->len; i++) {
            const Round *round = ROUND(series, i);
            if (!round_is_valid(series, round))
                continue;
            for (int side = 0; side < SIDES; side++) {
                int position = selection_position(selection, side);
                g_autoptr(Stacks) stacks =
                    recorder_load(recorder, series, round->number, position, error);
                if (!stacks)
                    return false;
                passes[pass](&(Run){profile, programs[position], seen,
                                    to_functions && position == side, side, (int)valid,
                                    usage_of(selection, series, round, side)},
                             stacks);
            }
            valid++;
        }
    }
    return true;
}
