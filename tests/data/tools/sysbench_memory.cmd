sysbench memory --time=1 run
