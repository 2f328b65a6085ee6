#include "loadgen/generator.h"

const LoadGenerator ab_generator = {
    .name = "ab",
    .metric = "requests",
    .unit = "req/s",
    .test = "^Document Path: +(.+)",
    .clients = "^Concurrency Level: +(\\d+)",
    .patterns[LOAD_RATE] = "^Requests per second: +(\\S+)",
    .patterns[LOAD_LATENCY] = "^Time per request: +([\\d.,]+) \\[ms\\] \\(mean\\)",
    .patterns[LOAD_OPERATIONS] = "^Complete requests: +(\\d+)",
    /* A server that closes without a word makes "complete" requests of no bytes. */
    .patterns[LOAD_FAILURE] = "^(Failed requests|Non-2xx responses|Write errors): +[1-9]|^Total "
                              "transferred: +0 |apr_\\w+: ",
};
