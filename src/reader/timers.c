/* The commands that time other commands: psql's \timing, and the three kinds of `time`. */
#include "reader/scan.h"

#define CLOCK "\\d[\\d:.,]*+"
#define TIMER(tool) .name = (tool), .metric = "time", .unit = "s", .fallback = true

const ToolReader psql_reader = {
    TIMER("psql"),
    /* The time of a SET is passed over, and the command itself is a label. */
    .patterns = PATTERNS("(RE)?SET\\n\\h*Time: .*(*SKIP)(*FAIL)", "Time: (?<value>" NUMBER " ms)",
                         "(?<failure>(psql:.*)?ERROR: )",
                         "\\w+=[#>] (?!(?i:(re)?set) )(?<test>[a-zA-Z].*?);?$",
                         "(?<test>(?i:select|with|insert|update|delete)\\b.*?);?$"),
};

/* Also `time -p`. */
const ToolReader shell_time_reader = {
    TIMER("time"),
    .patterns = PATTERNS("real\\h+(?<value>\\d+m" NUMBER "s)",
                         "real (?<value>" NUMBER ")(?=\\n\\h*user \\d.*\\n\\h*sys \\d)",
                         "user\\h+(?<user_time>\\d+m" NUMBER "s|" NUMBER "$)",
                         "sys\\h+(?<system_time>\\d+m" NUMBER "s|" NUMBER "$)",
                         "(?<failure>(Segmentation fault|Aborted|Killed|Bus error)( \\(core .*)?$|"
                         "-?bash: .*(command not found|No such file or directory)$)"),
};

const ToolReader gnu_time_reader = {
    TIMER("GNU time"),
    .tests = TESTS_ARE_COMMANDS,
    .patterns = PATTERNS("(?<user_time>" NUMBER ")user (?<system_time>" NUMBER
                         ")system (?<value>" CLOCK ")elapsed(.* (?<peak_memory>\\d+)maxresident)?",
                         "Command being timed: \"(?<test>.*)\"",
                         "(?<next>)User time \\(seconds\\): (?<user_time>" NUMBER ")",
                         "(?<next>)System time \\(seconds\\): (?<system_time>" NUMBER ")",
                         "Elapsed \\(wall clock\\) time \\(.*\\): (?<value>" CLOCK ")",
                         "Maximum resident set size \\(kbytes\\): (?<peak_memory>\\d+)",
                         "(?<failure>Command (exited with non-zero status|terminated by "
                         "signal)|Exit status: [1-9])"),
};

const ToolReader zsh_time_reader = {
    TIMER("zsh's time"),
    .tests = TESTS_ARE_COMMANDS,
    .patterns = PATTERNS("((?<test>\\S.*?)  )?(?<user_time>" NUMBER "s) user (?<system_time>" NUMBER
                         "s) system \\d+% cpu (?<value>" CLOCK ") total",
                         "(?<failure>zsh: (segmentation fault|abort|killed|bus error|exit \\d|"
                         "command not found|no such file))"),
};
