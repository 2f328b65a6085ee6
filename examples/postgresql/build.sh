#!/bin/sh
# Builds and installs the server and the few tools that the studies use.
set -eu
make -C src/backend generated-headers
# A parallel make of the server may look for these two libraries before it has made them.
make -j"$JOBS" -C src/port all
make -j"$JOBS" -C src/common all
for folder in src/backend src/timezone src/pl/plpgsql/src src/backend/snowball \
    src/interfaces/libpq src/bin/initdb src/bin/pg_ctl src/bin/pgbench; do
    make -j"$JOBS" -C "$folder" all
    make -C "$folder" install
done
