#!/bin/sh
# A throwaway pgbench database that fits in memory, and listens on loopback only.
set -eu
"$PREFIX/bin/initdb" --no-sync --no-locale --auth trust --username bench "$DATA"
cat >>"$DATA/postgresql.conf" <<END
listen_addresses = '127.0.0.1'
unix_socket_directories = ''
shared_buffers = 64MB
fsync = off
autovacuum = off
max_parallel_workers_per_gather = 0
END
"$PREFIX/bin/pg_ctl" -D "$DATA" -o "-p $PORT" start
"$PREFIX/bin/pgbench" -h 127.0.0.1 -p "$PORT" -U bench -i -q -s 2 postgres
"$PREFIX/bin/pg_ctl" -D "$DATA" stop
