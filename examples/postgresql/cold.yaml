# Does marking error calls as cold make PostgreSQL faster? Version 15 has the attribute, so the
# patch takes it away. Get the source first: make -C examples postgresql
source: source
configure: ./configure --prefix="$PREFIX" --without-readline --without-zlib --without-icu
build: $STUDY/build.sh

variants:
  default:
  no-cold: {patches: [no-cold.patch]}
  clang: {cc: clang}
  clang-no-cold: {like: no-cold, cc: clang, against: clang}

workloads:
  select:
    user: nobody
    setup: $STUDY/make-database.sh
    server:
      start: $PREFIX/bin/postgres -D $DATA -p $PORT
      ready: {log: ready to accept connections}
      stop: SIGINT
    pin: {run: 0, server: 0}
    metric: pgbench
    run: $BASELINE_PREFIX/bin/pgbench -h 127.0.0.1 -p $PORT -U bench -n -S -c 4 -T 1 postgres
  analytic:
    like: select
    run: $BASELINE_PREFIX/bin/pgbench -h 127.0.0.1 -p $PORT -U bench -n -f $STUDY/analytic.sql -t 4 postgres

measure:
  precision: 1%
