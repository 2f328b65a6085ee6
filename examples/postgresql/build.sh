#!/bin/sh
# Builds and installs the server and the few tools that the studies use.
set -eu
make -C src/backend generated-headers
for folder in src/backend src/timezone src/pl/plpgsql/src src/backend/snowball \
    src/interfaces/libpq src/bin/initdb src/bin/pg_ctl src/bin/pgbench; do
    make -j"$JOBS" -C "$folder" all
    make -C "$folder" install
done
