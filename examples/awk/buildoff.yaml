# For `buildoff tune`. Get the source first: make -C examples awk. The build needs bison.
source: source
build: make -j"$JOBS" awkgram.tab.c && make -j"$JOBS"

variants:
  default:

workloads:
  words:
    setup: seq 150000 | awk '{ print "w" $1 % 977, $1 * 7 % 1009, "x" $1 % 13 "y", $1 / 8 }' >"$DATA/in"
    run: ./a.out '{ for (i = 1; i <= NF; i++) seen[$i]++ } END { for (w in seen) n++; print n }' $DATA/in
    same_output: true
  arithmetic:
    run: >-
      ./a.out 'function f(n) { return n < 2 ? n : f(n - 1) + f(n - 2) } BEGIN { print f(28) }'
    same_output: true
  patterns:                     # the last of three, so it is kept out of training and search
    like: words
    run: ./a.out '/x1[0-2]?y/ { n += gsub(/[0-4]+/, "-") } { n += length($0) } END { print n }' $DATA/in
