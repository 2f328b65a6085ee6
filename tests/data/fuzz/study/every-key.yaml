source: .
configure: ./configure --prefix="$PREFIX"
build: |
  make -j"$JOBS"
  make install
check: make check
cc: gcc
cxx: g++
keep: ["*.bin"]
variants:
  default:
  fast: &a {flags: -O3 '-DA=b c', ldflags: -s, lto: true, pgo: [w], env: {A: "1"}}
  faster: {like: fast, against: fast, bolt: true, cc: clang, cxx: clang++, ref: HEAD, patches: []}
  alike: {<<: *a, lto: thin}
workloads:
  w:
    run: ./client $PORT $((n * 2 + 1))
    setup: ./setup
    prepare: ./prepare
    copies: $n
    params: {n: [1, 2, 30]}
    metric: {match: 'rate (\d+)', unit: op/s, better: higher, name: rate}
    expect: done
    reject: (?i)error
    same_output: false
    server: {start: ./server $PORT, ready: {port: $PORT}, stop: SIGINT, lifetime: run, timeout: 5s}
    pin: {run: 0, server: 0-1}
    user: nobody
    timeout: 1m
    input: /dev/null
  t: {like: w, measure: false, metric: {operations: 1000}}
tune: {add: [-march=native], fix: [lto], forbid: [bolt], hold_out: [t], max_loss: 3%}
measure: {rounds: 10, precision: 0.5%, margin: 1%, budget: 2m, layouts: auto, design: auto, seed: 1, warmup: 2}
