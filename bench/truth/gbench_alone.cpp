// `fill` is the same in both builds, and fills the table that `lookup` reads. A lookup then takes
// 1.1 units in the new build for one in the old, though in an empty table it would take 0.7. Its
// cost also varies by a tenth from run to run, so that it is the last to settle. Times: 1 and 1.1.
#include "work.h"

#include <benchmark/benchmark.h>

static bool filled;

static void fill(benchmark::State &state)
{
    for (auto _ : state)
        work(1);
    filled = true;
}

static void lookup(benchmark::State &state)
{
    double luck = 0.9 + 0.2 * chance(), new_cost = filled ? 1.1 : 0.7;
    for (auto _ : state)
        work(luck * (NEW ? new_cost : 1));
}

BENCHMARK(fill)->Iterations(30);
BENCHMARK(lookup)->Iterations(30);
BENCHMARK_MAIN();
