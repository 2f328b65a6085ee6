#include "model/settings.h"

#include "base/units.h"

#include <math.h>

enum { DEFAULT_BUDGET = 600 };

const char *const design_names[] = {"auto", "lockstep", "interleaved", "unpaired", NULL};

static bool parse_count(const char *text, int *count, GError **error)
{
    int64_t number = AUTOMATIC;
    if (!g_str_equal(text, "auto") && !parse_integer(text, 1, MAX_COUNT, &number, NULL))
        return fail(error, "expected auto or a number from 1 to %d, not '%s'", MAX_COUNT, text);
    *count = (int)number;
    return true;
}

static bool parse_rounds(Settings *settings, const char *text, GError **error)
{
    return parse_count(text, &settings->rounds, error);
}

static bool parse_layouts(Settings *settings, const char *text, GError **error)
{
    return parse_count(text, &settings->layouts, error);
}

static bool parse_warmup(Settings *settings, const char *text, GError **error)
{
    int64_t runs = 1;
    double seconds = 0;
    bool is_count = !text[strspn(text, "-+.0123456789")];
    if (is_count ? !parse_integer(text, 0, MAX_COUNT, &runs, error)
                 : !parse_duration(text, &seconds, NULL) &&
                       !fail(error, "expected a number of runs or a duration such as 20s, not '%s'",
                             text))
        return false;
    settings->warmup = (WarmupLength){(int)runs, seconds};
    return true;
}

static bool parse_uptime(Settings *settings, const char *text, GError **error)
{
    return parse_duration(text, &settings->uptime, error);
}

static bool parse_precision(Settings *settings, const char *text, GError **error)
{
    return parse_percentage(text, &settings->precision, error);
}

static bool parse_margin(Settings *settings, const char *text, GError **error)
{
    return parse_percentage(text, &settings->margin, error);
}

static bool parse_limit(Settings *settings, const char *text, GError **error)
{
    return parse_percentage(text, &settings->limit, error);
}

static bool parse_budget(Settings *settings, const char *text, GError **error)
{
    return parse_duration(text, &settings->budget, error);
}

static bool parse_design(Settings *settings, const char *text, GError **error)
{
    int design = index_of(design_names, text);
    if (design < 0 || design == DESIGN_UNPAIRED)
        return fail(error, "expected auto, lockstep or interleaved, not '%s'", text);
    settings->design = (Design)design;
    return true;
}

static bool parse_seed(Settings *settings, const char *text, GError **error)
{
    return parse_integer(text, 0, UINT32_MAX, &settings->seed, error);
}

const SettingKey setting_keys[] = {
    {"rounds", "N", "Run exactly N rounds (default: auto)", parse_rounds},
    {"precision", "P%", "Stop once intervals are this narrow (0.5%)", parse_precision},
    {"margin", "P%", "Call a smaller difference 'same' (1%)", parse_margin},
    {"budget", "TIME", "Limit the measuring time (10m)", parse_budget},
    {"layouts", "N", "Use N code layouts (auto: a new one a round)", parse_layouts},
    {"design", "D", "auto, lockstep or interleaved", parse_design},
    {"seed", "N", "Fix the order of runs and the layouts", parse_seed},
    {"warmup", "N", "Untimed runs, or a time, for each start (1)", parse_warmup},
    {"uptime", "TIME", "Keep each server under load this long, once", parse_uptime},
    {"fail_if_slower", "P%", NULL, parse_limit},
    {0},
};

Settings settings_default(void)
{
    return (Settings){
        .warmup = {.runs = 1}, .precision = 0.005, .margin = 0.01, .limit = -1, .seed = -1};
}

double settings_budget(const Settings *settings)
{
    if (settings->budget > 0)
        return settings->budget;
    return settings->rounds == AUTOMATIC ? DEFAULT_BUDGET : (double)INFINITY;
}
