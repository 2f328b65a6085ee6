# For `buildoff tune`: a suite in C++. Get the source first: make -C examples snappy.
# buildoff.yaml explains the build.
source: source
configure: >-
  cmake -S . -B out -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS="-O2 -DNDEBUG"
  -DSNAPPY_BUILD_TESTS=OFF -DSNAPPY_BUILD_BENCHMARKS=OFF
build: >-
  cmake --build out -j "$JOBS" &&
  $CXX -O2 -DNDEBUG -DHAVE_CONFIG_H -I. -Iout snappy_benchmark.cc snappy_test_data.cc snappy-test.cc
  out/libsnappy.a -lbenchmark_main -lbenchmark -lpthread
  $(grep -o 'LIB[A-Z0-9]* 1' out/config.h | sed 's/LIB/-l/; s/ 1//' | tr A-Z a-z) -o out/snappy_benchmark

variants:
  default:

workloads:
  all-files:
    run: out/snappy_benchmark --benchmark_filter='UFlatMedley|ZFlatAll'
    metric: google-benchmark
