./bench --benchmark_min_time=0.01 --benchmark_repetitions=3 --benchmark_report_aggregates_only --benchmark_filter=spin/4096
