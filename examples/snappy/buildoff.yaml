# Get the source first: make -C examples snappy. It needs Google Benchmark (libbenchmark-dev).
source: source
# Debian's source leaves out the copy of Google Benchmark that snappy's own target needs, so CMake
# builds the library, and the suite is linked against the system's.
configure: >-
  cmake -S . -B out -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS="-O2 -DNDEBUG"
  -DSNAPPY_BUILD_TESTS=OFF -DSNAPPY_BUILD_BENCHMARKS=OFF
build: >-
  cmake --build out -j "$JOBS" &&
  $CXX -O2 -DNDEBUG -DHAVE_CONFIG_H -I. -Iout snappy_benchmark.cc snappy_test_data.cc snappy-test.cc
  out/libsnappy.a -lbenchmark_main -lbenchmark -lpthread
  $(grep -o 'LIB[A-Z0-9]* 1' out/config.h | sed 's/LIB/-l/; s/ 1//' | tr A-Z a-z) -o out/snappy_benchmark

variants:
  gcc:
  clang: {cc: clang}

workloads:
  suite:
    run: out/snappy_benchmark
    metric: google-benchmark
