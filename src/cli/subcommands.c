#include "cli/subcommands.h"

enum {
    OF_MEASURING = OPTIONS_OUTPUT | OPTIONS_REPORT | OPTIONS_GATE | OPTIONS_GOAL | OPTIONS_MEASURING
};
enum {
    OF_REVISIONS = OPTIONS_WORK | OPTIONS_OUTPUT | OPTIONS_REVISIONS | OPTIONS_GOAL |
                   OPTIONS_MEASURING | OPTIONS_RUN
};

const Subcommand subcommands[] = {
    {"init", "[DIR]", "Write a first study for the project in DIR", "init --run './prog input.txt'",
     OPTIONS_INIT, false, command_init},
    {"run", "[STUDY]", "Build, train, measure and report", "run --variant lto+pgo --budget 5m",
     OPTIONS_WORK | OF_MEASURING | OPTIONS_RUN | OPTIONS_PREVIEW, true, command_run},
    {"compare", "BASE [NEW]", "Compare a git revision with the working tree, or another",
     "compare main --fail-if-slower 2%", OF_REVISIONS | OPTIONS_GATE | OPTIONS_PREVIEW, true,
     command_compare},
    {"bisect", "GOOD BAD", "Find the commits that changed the speed",
     "bisect v1.0 main --workload sort", OF_REVISIONS, true, command_bisect},
    {"history", "RANGE", "Plot the speed over a range of commits, with its steps",
     "history v1.0..main -o history.html", OF_REVISIONS, true, command_history},
    {"time", "CMD CMD...", "Compare ready-made commands, with no study file",
     "time './old input.txt' './new input.txt'", OF_MEASURING | OPTIONS_TIME, true, command_time},
    {"stats", "FILE...", "Compare numbers that were measured elsewhere",
     "stats before.txt after.txt --better higher",
     OPTIONS_OUTPUT | OPTIONS_REPORT | OPTIONS_GATE | OPTIONS_GOAL | OPTIONS_STATS, false,
     command_stats},
    {"report", "[RESULTS...]", "Report any stored run, from one machine or several",
     "report mine.jsonl theirs.jsonl -o report.html",
     OPTIONS_WORK | OPTIONS_OUTPUT | OPTIONS_REPORT | OPTIONS_GATE | OPTIONS_GOAL | OPTIONS_STORED,
     false, command_report},
    {"explain", "VARIANT", "Show why a variant or a revision differs from the baseline",
     "explain lto+pgo --workload sort --function compare",
     OPTIONS_WORK | OPTIONS_OUTPUT | OPTIONS_EXPLAIN, true, command_explain},
    {"advise", "[VARIANT]", "List what is worth inlining or marking cold",
     "advise --patch advice.patch", OPTIONS_WORK | OPTIONS_OUTPUT | OPTIONS_ADVISE, true,
     command_advise},
    {"tune", "[STUDY]", "Search for the fastest build", "tune --budget 20m",
     OPTIONS_WORK | OPTIONS_OUTPUT | OPTIONS_GOAL | OPTIONS_MEASURING | OPTIONS_TUNE, true,
     command_tune},
    {"export", "VARIANT", "Write a script that builds it without buildoff",
     "export lto+pgo --to shipping", OPTIONS_WORK | OPTIONS_EXPORT, true, command_export},
    {"pack", "[STUDY]", "Pack a study for someone else to run", "pack -o study.tar.gz",
     OPTIONS_WORK | OPTIONS_PACK, true, command_pack_study},
    {"doctor", "", "Say what this machine can do, and how noisy it is", "doctor --budget 30s",
     OPTIONS_OUTPUT | OPTIONS_DOCTOR, true, command_doctor},
    {"clean", "[STUDY]", "Remove the builds, and keep the results", "clean", OPTIONS_WORK, false,
     command_clean},
    {"worker", "", NULL, "worker", OPTIONS_INTERNAL, true, command_worker},
    {0},
};
