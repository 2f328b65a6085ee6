#include "loadgen/generator.h"

const LoadGenerator sysbench_generator = {
    .name = "sysbench",
    .metric = "events",
    .unit = "events/s",
    .clients = "^Number of threads: (\\d+)",
    .patterns[LOAD_RATE] = "^ *(?|transactions: +\\d+ +\\((\\S+) per sec|events per second: "
                           "+(\\S+)|Total operations: +\\d+ +\\( *(\\S+) per second)",
    .patterns[LOAD_LATENCY] = "^ +avg: +([\\d.,]+)",
    .patterns[LOAD_OPERATIONS] = "^ +total number of events: +(\\d+)",
    /* It retries after a rare deadlock, so errors count only from one a second. */
    .patterns[LOAD_FAILURE] = "^FATAL: |^ +reconnects: +[1-9]|^ +ignored errors: +\\d+ +\\([1-9]",
};
