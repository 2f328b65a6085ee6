# A primary and its replica: does it pay to let the kernel gather the replication stream?
variants:
  at-once: {vars: {gather: 'no'}}
  gathered: {vars: {gather: 'yes'}}

workloads:
  set:
    server:
      start: >
        redis-server --bind 127.0.0.1 --port $PORT --dir $DATA --save ''
        --repl-diskless-sync no --repl-disable-tcp-nodelay $gather
    services:
      replica:
        start: >
          redis-server --bind 127.0.0.1 --port $REPLICA_PORT --dir $REPLICA_DATA --save ''
          --replicaof 127.0.0.1 $PORT
        after: server
        ready: {log: 'sync: Finished with success'}
        measured: true          # its CPU time and memory count with the primary's
    run: redis-benchmark -h 127.0.0.1 -p $PORT -t set -r 10000 -P 16 -n 400000
    metric: redis-benchmark

measure:
  budget: 2m
