/* The command line. Every option is a row of one table, which --help is made from too. */
#pragma once

#include "analysis/question.h"
#include "model/study.h"
#include "report/formats.h"

/* Options come in groups, and each command takes some of them. */
enum {
    OPTIONS_WORK = 1 << 0,
    OPTIONS_REPORT = 1 << 1,
    OPTIONS_GOAL = 1 << 2, /* `measure:` keys that apply to finished numbers too */
    OPTIONS_MEASURING = 1 << 3,
    OPTIONS_RUN = 1 << 4,
    OPTIONS_TIME = 1 << 5,
    OPTIONS_STATS = 1 << 6,
    OPTIONS_NAMES = 1 << 7,
};

typedef struct {
    Arena *arena;
    GPtrArray *arguments;
    bool help;
    const char *study, *work, *output, *format_name, *gate;
    const Format *format;
    double gate_limit;
    Question question;
    GHashTable *settings; /* the text given for each `measure:` key */
    bool fresh;
    GPtrArray *names, *setups, *prepares;
    GPtrArray *sweeps;
    const char *input, *timeout, *step;
    GPtrArray *scans; /* name, first, last, and so on */
    bool no_shell;
    const char *better, *value, *separator, *decimal;
    GPtrArray *by;
    bool paired;
} Options;

bool options_parse(Options *options, Arena *arena, int groups, char **argv, GError **error);
void options_describe(int groups, GString *out);
/* `settings` with the options on top. */
Settings options_settings(const Options *options, Settings settings);
/* These fall back on buildoff.yaml, and .buildoff beside it. */
const char *options_study_path(const Options *options);
const char *options_work_path(const Options *options);
