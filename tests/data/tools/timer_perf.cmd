perf stat sleep 0.02
