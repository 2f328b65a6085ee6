// An append takes 0.001 units. The new build also merges after every 50,000, which costs as much as
// they did. Time: 2 in the long run. Google Benchmark's half second holds five merges or more, and
// the appends after the last one go free, so it prints from 1.83 to 2.
#include "work.h"

#include <benchmark/benchmark.h>

static void append(benchmark::State &state)
{
    long entries = 0;
    for (auto _ : state) {
        work(0.001);
        if (NEW && ++entries % 50000 == 0)
            work(50);
    }
}

BENCHMARK(append);
BENCHMARK_MAIN();
