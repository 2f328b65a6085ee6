# For `buildoff tune`: a message server in shared libraries.
# Get the source first: make -C examples proton. It needs cmake and python3.
source: source
configure: >
  cmake -S . -B out -G Ninja -DBUILD_BINDINGS= -DBUILD_TESTING=OFF -DENABLE_FUZZ_TESTING=OFF
  -DSSL_IMPL=none -DSASL_IMPL=none -DENABLE_WARNING_ERROR=OFF
build: ninja -C out c-direct c-send

variants:
  default:

workloads:
  messages:
    server:
      start: out/c/examples/direct 127.0.0.1 $PORT queue 40000
      stop: itself
    run: out/c/examples/send 127.0.0.1 $PORT queue 40000
    expect: 40000 messages sent and acknowledged
    metric: {operations: 40000, name: messages, unit: msg/s}

tune:
  add: [symbolic]               # nothing here replaces a function of the libraries
