./bench --benchmark_min_time=0.01 --benchmark_format=json --benchmark_filter='spin/8|pair|broken'
