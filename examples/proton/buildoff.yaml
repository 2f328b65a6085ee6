# Is LTO as good as inlining by hand, and does its code growth cost anything?
# Get the source first: make -C examples proton. It needs cmake and python3.
source: source
configure: >
  cmake -S . -B out -G Ninja -DBUILD_BINDINGS= -DBUILD_TESTING=OFF -DENABLE_FUZZ_TESTING=OFF
  -DSSL_IMPL=none -DSASL_IMPL=none -DENABLE_WARNING_ERROR=OFF
build: ninja -C out c-direct c-send

variants:
  no-lto: {lto: false}
  default:                      # Proton turns LTO on for its libraries by itself
  lto: {lto: true, against: default}
  Os+lto: {flags: -Os, lto: true}
  pgo: {pgo: true}
  inlined: {patches: [inline.patch], lto: false}
  inlined+lto: {like: inlined, lto: true}

workloads:
  messages:
    server:
      start: out/c/examples/direct 127.0.0.1 $PORT queue 40000
      stop: itself
    run: out/c/examples/send 127.0.0.1 $PORT queue 40000
    expect: 40000 messages sent and acknowledged
    metric: {operations: 40000, name: messages, unit: msg/s}

measure:
  precision: 2%
