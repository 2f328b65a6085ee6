/* The command line. Every option is a row of one table, which --help is made from too. */
#pragma once

#include "analysis/question.h"
#include "host/engines.h"
#include "model/study.h"
#include "report/formats/formats.h"

/* Options come in groups, and each command takes some of them. */
enum {
    OPTIONS_WORK = 1 << 0,
    OPTIONS_OUTPUT = 1 << 1,
    OPTIONS_REPORT = 1 << 2,
    OPTIONS_GOAL = 1 << 3, /* `measure:` keys that apply to finished numbers too */
    OPTIONS_MEASURING = 1 << 4,
    OPTIONS_RUN = 1 << 5,
    OPTIONS_TIME = 1 << 6,
    OPTIONS_STATS = 1 << 7,
    OPTIONS_STORED = 1 << 8,
    OPTIONS_EXPLAIN = 1 << 9,
    OPTIONS_ADVISE = 1 << 10,
    OPTIONS_TUNE = 1 << 11,
    OPTIONS_EXPORT = 1 << 12,
    OPTIONS_PACK = 1 << 13,
    OPTIONS_INIT = 1 << 14,
    OPTIONS_DOCTOR = 1 << 15,
    OPTIONS_INTERNAL = 1 << 16,
    OPTIONS_GATE = 1 << 17,
    OPTIONS_PREVIEW = 1 << 18,
    OPTIONS_REVISIONS = 1 << 19,
};

#define DEFAULT_STUDY "buildoff.yaml"

typedef enum { OPTION_FLAG, OPTION_TEXT, OPTION_LIST, OPTION_SETTING } OptionKind;

typedef struct {
    const char *name;
    char letter;
    int group;
    OptionKind kind;
    size_t offset;
    const char *placeholders; /* one word for each value that it takes */
    const char *help;         /* NULL for another name of an option */
} Option;
DEFINE_LIST(OptionList, const Option)

typedef struct {
    Arena *arena;
    int groups;
    Strings *arguments;
    Strings *command; /* see command_line.h; without what has no bearing on the results */
    bool help;
    const char *study, *work, *output, *format_name;
    const Format *format;
    bool fail_if_unclear;
    Question question;
    GHashTable *settings; /* the text given for each `measure:` key */
    Revisions revisions;
    bool fresh, dry_run;
    const char *needs_build; /* the command or option that is of no use without `build`; or NULL */

    Strings *hosts, *only_hosts;
    Reach reach;
    const char *nodes;
    bool force, list;
    const char *run_number;

    Strings *params, *calls_to;
    const char *profiler, *case_name, *function, *patch, *max_loss, *to, *run, *server, *suite;
    Strings *names, *setups, *prepares;
    Strings *sweeps;
    const char *input, *timeout, *step;
    Strings *scans; /* name, first, last, and so on */
    bool no_shell;
    const char *better, *value, *separator, *decimal;
    Strings *by;
    bool paired;
} Options;

/* `argv` starts with the name of the command. */
bool options_parse(Options *options, Arena *arena, int groups, char **argv, GError **error);
/* The Options of `groups`, without those that are only another name. */
OptionList *options_shown(Arena *arena, int groups);
void options_describe(int groups, GString *out);
/* `settings` with the options on top. */
Settings options_settings(const Options *options, Settings settings);
/* The gate's; negative without one. */
double options_limit(const Options *options);
/* These fall back on buildoff.yaml, and .buildoff beside it. */
const char *options_study_path(const Options *options);
const char *options_work_path(const Options *options);
/* Sets `index` to the position of `word` in the NULL-ended `choices`, or to -1 if it is NULL. */
bool options_choose(const char *option, const char *word, const char *const *choices, int *index,
                    GError **error);
