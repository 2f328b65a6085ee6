# Get the source first: make -C examples lua
source: source
build: make -j"$JOBS" linux

variants:
  default:
  O3: {flags: -O3}
  lto: {lto: true}
  pgo: {pgo: [calls, sieve, sort, strings, trees]}
  lto+pgo: {like: pgo, lto: true}
  clang: {cc: clang}

workloads:
  calls: {run: src/lua $STUDY/calls.lua, same_output: true}
  sieve: {like: calls, run: src/lua $STUDY/sieve.lua}
  sort: {like: calls, run: src/lua $STUDY/sort.lua}
  strings: {like: calls, run: src/lua $STUDY/strings.lua}
  trees: {like: calls, run: src/lua $STUDY/trees.lua}
  coroutines: {like: calls, run: src/lua $STUDY/coroutines.lua}   # left out of training

measure:
  budget: 5m
