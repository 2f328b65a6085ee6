# What do LTO and PGO do for a proxy? Its backend and its client are the same for both variants.
# Get the source first: make -C examples haproxy
source: source
build: |
  make -j"$JOBS" TARGET=linux-glibc haproxy
  cp haproxy backend            # so that the baseline's proxy can be relinked by itself

variants:
  default:
  lto+pgo: {lto: true, pgo: true}

workloads:
  proxied:
    services:
      backend:
        start: $BASELINE_BUILD/backend -db -f $STUDY/backend.cfg
    server:
      start: ./haproxy -db -f $STUDY/proxy.cfg
      stop: SIGUSR1             # SIGTERM would end it before it has saved its profile
    run: wrk -t1 -c16 -d1s http://127.0.0.1:$PORT/
    metric: wrk

measure:
  budget: 2m
