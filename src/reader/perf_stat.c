#include "reader/scan.h"

#include <math.h>

#define COUNT "\\d([\\d.,']|\u202f|\\h(?=\\d))*+"

/* With -r it prints a mean and its standard error. */
static void adjust(ToolResult *result)
{
    result->sd *= sqrt(result->runs);
}

const ToolReader perf_stat_reader = {
    .name = "perf stat",
    .metric = "time",
    .unit = "s",
    .fallback = true,
    .tests = TESTS_ARE_COMMANDS,
    .adjust = adjust,
    .patterns = PATTERNS(
        "Performance counter stats for '(?<test>.*)'( \\((?<runs>\\d+) runs\\))?:",
        "(?<next>)(?<instructions>" COUNT ") +instructions(:[uk]+)? ",
        "(?<next>)(?<cycles>" COUNT ") +(cpu-)?cycles(:[uk]+)? ",
        "(?<value>" NUMBER ")( \\+- (?<sd>" NUMBER "))? seconds time elapsed",
        "(?<user_time>" NUMBER ") seconds user", "(?<system_time>" NUMBER ") seconds sys",
        "(?<failure>Workload failed: |\\S+: (Segmentation fault|Aborted|Killed|Terminated)$)"),
    .chatter = "Some events weren't counted.*|echo \\d .*|perf stat \\.\\.\\.|# (Table|Final) .*",
};
