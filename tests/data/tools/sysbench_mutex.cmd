sysbench mutex --threads=2 run
