# An append-only file: what does it cost to sync every write? The setup loads 200,000 keys once, and
# every start of a server finds just those. It waits for the disk, so its runs are not sliced.
variants:
  everysec: {vars: {fsync: everysec}}
  always: {vars: {fsync: always}}

workloads:
  set:
    setup: $STUDY/load.sh
    server:
      start: >
        redis-server --bind 127.0.0.1 --port $PORT --dir $DATA --save ''
        --appendonly yes --appendfsync $fsync --auto-aof-rewrite-percentage 0
    run: redis-benchmark -h 127.0.0.1 -p $PORT -t set -r 200000 -P 16 -n 200000
    metric: redis-benchmark

measure:
  budget: 2m
