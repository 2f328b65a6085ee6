#include "loadgen/generator.h"

const LoadGenerator pgbench_generator = {
    .name = "pgbench",
    .metric = "tps",
    .unit = "tx/s",
    .scale = "^scaling factor: (\\d+)",
    .test = "^transaction type: (.+)",
    .clients = "^number of clients: (\\d+)",
    /* Before version 14 it printed two rates, "including" and "excluding" connections. */
    .patterns[LOAD_RATE] =
        "^tps = (\\S+) \\((?:without initial|excluding connections|including reconnection)",
    .patterns[LOAD_LATENCY] = "^latency average ?[=:] ([\\d.,]+) ms",
    .patterns[LOAD_OPERATIONS] = "^number of transactions actually processed: (\\d+)",
    .patterns[LOAD_FAILURE] =
        "^number of failed transactions: [1-9]|^pgbench: (error|fatal):|[Cc]lient \\d+ (script "
        "\\d+ )?aborted|Run was aborted",
};
