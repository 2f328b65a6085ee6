// A Google Benchmark suite of COUNT chains of multiplications, of which number SLOW is longer by
// the factor SLOWER.
#include <benchmark/benchmark.h>

#include <string>

#ifndef COUNT
#define COUNT 20
#endif
#ifndef SLOW
#define SLOW 7
#endif
#ifndef SLOWER
#define SLOWER 1
#endif

static void chain(benchmark::State &state, int steps)
{
    for (auto _ : state) {
        unsigned long value = 1;
        for (int i = 0; i < steps; i++) {
            value = value * 6364136223846793005UL + 1442695040888963407UL;
            benchmark::DoNotOptimize(value);
        }
    }
}

int main(int argc, char **argv)
{
    for (int i = 0; i < COUNT; i++)
        benchmark::RegisterBenchmark(("chain<" + std::to_string(i) + ">").c_str(), chain,
                                     (int)((1000 + 150 * i) * (i == SLOW ? SLOWER : 1)));
    benchmark::Initialize(&argc, argv);
    benchmark::RunSpecifiedBenchmarks();
}
