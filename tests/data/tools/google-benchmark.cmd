./bench --benchmark_min_time=0.01
