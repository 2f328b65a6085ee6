# Is palloc better as a function, or as a macro that passes the memory context at every call?
# Get the source first: make -C examples postgresql
source: source
configure: ./configure --prefix="$PREFIX" --without-readline --without-zlib --without-icu
build: $STUDY/build.sh

variants:
  default:
  macro: {patches: [palloc-macro.patch]}

workloads:
  allocate:
    user: nobody
    setup: $STUDY/make-database.sh
    server:
      start: $PREFIX/bin/postgres -D $DATA -p $PORT
      ready: {log: ready to accept connections}
      stop: SIGINT
    pin: {run: 0, server: 1}
    metric: pgbench
    run: $BASELINE_PREFIX/bin/pgbench -h 127.0.0.1 -p $PORT -U bench -n -f $STUDY/allocate.sql -t 8 postgres

measure:
  precision: 1%
