#!/bin/sh
# Leaves an append-only file of 200,000 keys in $DATA.
set -eu
cd "$DATA"
redis-server --port 0 --unixsocket socket --save '' --appendonly yes &
until redis-cli -s socket ping >/dev/null 2>&1; do
    kill -0 $!
    sleep 0.05
done
seq -f 'SET key:%012.0f value' 0 199999 | redis-cli -s socket --pipe
redis-cli -s socket shutdown
wait
