# One setting against another: is a hash of 100 fields quicker as a compact list, or as a table?
# Nothing is built. Install Debian's redis-server and redis-tools first.
variants:
  listpack: {vars: {entries: 128}}
  hashtable: {vars: {entries: 0}}

workloads:
  hset:
    server:
      start: >
        redis-server --bind 127.0.0.1 --port $PORT --dir $DATA --save ''
        --hash-max-listpack-entries $entries
    run: redis-benchmark -h 127.0.0.1 -p $PORT -t hset -r 100 -P 16 -n 400000
    metric: redis-benchmark

measure:
  budget: 2m
