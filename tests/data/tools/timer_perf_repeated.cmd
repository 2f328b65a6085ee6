perf stat -r 4 sleep 0.02
