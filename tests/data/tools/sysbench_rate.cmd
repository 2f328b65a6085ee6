sysbench cpu --time=1 --rate=200 --percentile=99 run
