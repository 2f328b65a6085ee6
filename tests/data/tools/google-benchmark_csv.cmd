./bench --benchmark_min_time=0.01 --benchmark_format=csv --benchmark_filter='spin/8|pair|broken'
