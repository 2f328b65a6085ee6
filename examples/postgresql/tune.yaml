# For `buildoff tune --budget 38m`: the fastest build for pgbench that costs other queries nothing.
# Get the source first: make -C examples postgresql. It needs bison and flex.
source: source
configure: ./configure --prefix="$PREFIX" --without-readline --without-zlib --without-icu
build: $STUDY/build.sh

variants:
  default:

workloads:
  select:
    user: nobody
    setup: $STUDY/make-database.sh
    server:
      start: $PREFIX/bin/postgres -D $DATA -p $PORT
      ready: {log: ready to accept connections}
      stop: SIGINT
    metric: pgbench
    pin: {run: 0, server: 1}
    run: $BASELINE_PREFIX/bin/pgbench -h 127.0.0.1 -p $PORT -U bench -n -S -c 4 -T 1 postgres
  read-write:
    like: select
    run: $BASELINE_PREFIX/bin/pgbench -h 127.0.0.1 -p $PORT -U bench -n -c 4 -T 5 postgres
    measure: false              # only for training
  analytic:
    like: select
    run: $BASELINE_PREFIX/bin/pgbench -h 127.0.0.1 -p $PORT -U bench -n -f $STUDY/analytic.sql -t 4 postgres

tune:
  hold_out: [analytic]
