// Two benchmarks are registered under one name, and both take 0.1 units. One falls to 0.08 and the
// other rises to 0.12, so that their mean stays as it was. Times: 0.8 and 1.2.
#include "work.h"

#include <benchmark/benchmark.h>

static void find_in_tree(benchmark::State &state)
{
    for (auto _ : state)
        work(NEW ? 0.08 : 0.1);
}

static void find_in_table(benchmark::State &state)
{
    for (auto _ : state)
        work(NEW ? 0.12 : 0.1);
}

BENCHMARK(find_in_tree)->Name("find")->MinTime(0.05);
BENCHMARK(find_in_table)->Name("find")->MinTime(0.05);
BENCHMARK_MAIN();
