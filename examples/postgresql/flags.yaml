# What do -O3, LTO and PGO give, and does training on one load carry over to others?
# Get the source first: make -C examples postgresql. It needs bison and flex.
source: source
configure: ./configure --prefix="$PREFIX" --without-readline --without-zlib --without-icu
build: $STUDY/build.sh

variants:
  default:
  O3: {flags: -O3}
  lto: {lto: true}
  pgo: {pgo: [read-write]}
  lto+pgo: {like: pgo, lto: true}

workloads:
  read-write:
    user: nobody
    setup: $STUDY/make-database.sh
    server:
      start: $PREFIX/bin/postgres -D $DATA -p $PORT
      ready: {log: ready to accept connections}
      stop: SIGINT
    metric: pgbench
    run: $BASELINE_PREFIX/bin/pgbench -h 127.0.0.1 -p $PORT -U bench -n -c 4 -T 10 postgres
    measure: false              # only for training
  analytic:
    like: read-write
    measure: true
    pin: {run: 0, server: 1}
    run: $BASELINE_PREFIX/bin/pgbench -h 127.0.0.1 -p $PORT -U bench -n -f $STUDY/analytic.sql -t 4 postgres
  select:
    like: analytic
    params: {clients: [1, 2, 4, 8, 16]}
    setup_params: []            # one database and server for all numbers of clients
    run: $BASELINE_PREFIX/bin/pgbench -h 127.0.0.1 -p $PORT -U bench -n -S -c $clients -T 1 postgres

measure:
  precision: 2%
  budget: 20m
