# With no `variants`, buildoff compares default, O3, lto, pgo and lto+pgo.
build: make -j"$JOBS"

workloads:
  collatz:
    run: ./rpn collatz.rpn
    same_output: true

measure:
  budget: 40s
