#include "reader/scan.h"

#define IGNORED "(?!(.*\\n){1,3}?.*\\(ignoring this error)"

const ToolReader pgbench_reader = {
    .name = "pgbench",
    .metric = "tps",
    .unit = "tx/s",
    .live = LIVE_ONE,
    .patterns = PATTERNS(
        "(?<next>)pgbench \\(\\d", "transaction type: (?<test>.+)",
        "scaling factor: (?<scale>\\d+)", "query mode: (?<mode>\\w+)",
        "number of clients: (?<clients>\\d+)", "number of threads: (?<threads>\\d+)",
        "(?<next>)number of transactions actually processed: (?<operations>\\d+)",
        "(?<next>)latency average ?[=:] (?<latency>" NUMBER ") ms",
        "(?<next>)(?<fixed_rate>)rate limit schedule lag",
        /* Before version 14 it printed two rates, "including" and "excluding" connections. */
        "tps = (?<value>\\S+) \\((without initial|excluding connections|including reconnection|"
        "including connections(?!.*\\n\\h*tps = \\S+ \\(excluding))",
        /* It goes on after failing to vacuum tables that a custom script does not use. */
        "(?<failure>number of failed transactions: [1-9]|pgbench: (error|fatal):" IGNORED
        "|.*?([Cc]lient \\d+ (script \\d+ )?aborted|Run was aborted))"),
    .chatter = "starting vacuum.*|end\\.|statement latencies.*|SQL script \\d+:.*|pgbench: .*",
    .rate_option = "\\s(-[a-zA-Z]*R|--rate[= ])",
    .latency_advice = "pgbench prints only the mean, which is 'latency'",
};

const ToolReader pgbench_progress_reader = {
    .name = "pgbench",
    .metric = "tps",
    .unit = "tx/s",
    .fallback = true,
    .patterns = PATTERNS("progress: " NUMBER " s, (?<value>" NUMBER ") tps(, lat (?<latency>" NUMBER
                         ") ms(.*, lag (?<fixed_rate>))?)?"),
    .caveat = "these are progress lines from within a run, which vary less than separate runs do.",
};
