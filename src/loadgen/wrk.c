#include "loadgen/generator.h"

const LoadGenerator wrk_generator = {
    .name = "wrk",
    .metric = "requests",
    .unit = "req/s",
    .test = "^Running .* @ \\w+://[^/]*(/\\S*)",
    .clients = "threads and (\\d+) connections",
    .patterns[LOAD_RATE] = "^Requests/sec: +(\\S+)",
    .patterns[LOAD_LATENCY] = "^ +Latency +([\\d.,]+[a-z]+)",
    .patterns[LOAD_OPERATIONS] = "^ +(\\d+) requests in ",
    .patterns[LOAD_FAILURE] =
        "Non-2xx or 3xx responses: [1-9]|Socket errors:.*[1-9]|^unable to connect",
};
