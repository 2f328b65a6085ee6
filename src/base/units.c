#include "base/units.h"

#include <math.h>
#include <stdio.h>

bool parse_decimal(const char *text, double *value)
{
    char *end = NULL;
    if (text[strspn(text, "0123456789+-.eE")])
        return false;
    *value = g_ascii_strtod(text, &end);
    return end != text && !*end && isfinite(*value);
}

bool parse_integer(const char *text, int64_t least, int64_t most, int64_t *value, GError **error)
{
    return g_ascii_string_to_signed(text, 10, least, most, value, NULL) ||
           fail(error,
                "expected a whole number from %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT
                ", not '%s'",
                least, most, text);
}

bool parse_printed_number(const char *text, double *value, GError **error)
{
    if (parse_decimal(text, value))
        return true;
    if (g_regex_match_simple("^[-+]?[1-9]\\d{0,2},\\d{3}$", text, 0, 0))
        return fail(error, "'%s' is ambiguous: its comma may mark thousands or decimals", text);
    g_autoptr(GString) plain = g_string_new(text);
    if (g_regex_match_simple("^[-+]?\\d{1,3}(,\\d{3})+(\\.\\d*)?$", text, 0, 0) &&
        !g_str_has_prefix(text, "0,")) {
        g_string_replace(plain, ",", "", 0);
    } else if (g_regex_match_simple("^[-+]?(\\d+,\\d+([eE].*)?|\\d{1,3}(\\.\\d{3})+(,\\d+)?)$",
                                    text, 0, 0)) {
        g_string_replace(plain, ".", "", 0);
        g_string_replace(plain, ",", ".", 0);
    }
    return parse_decimal(plain->str, value) || fail(error, "'%s' is not a number", text);
}

double printed_resolution(const char *text, double value)
{
    g_autoptr(GString) digits = g_string_new(NULL);
    for (const char *c = text; *c && !strchr("eE", *c); c++)
        if (g_ascii_isdigit(*c))
            g_string_append_c(digits, *c);
    return value / g_ascii_strtod(digits->str, NULL);
}

bool parse_duration(const char *text, double *seconds, GError **error)
{
    *seconds = 0;
    for (const char *next = text; *next;) {
        g_autofree char *digits = g_strndup(next, strspn(next, "0123456789."));
        bool whole_text = next == text && !next[strlen(digits)];
        next += strlen(digits);
        next += strspn(next, " ");
        g_autofree char *unit = g_strndup(next, strcspn(next, "0123456789. "));
        next += strlen(unit);
        next += strspn(next, " ");
        double count = 0, scale = whole_text ? 1 : unit_seconds(unit);
        *seconds += parse_decimal(digits, &count) && scale > 0 ? count * scale : (double)NAN;
    }
    return (*seconds > 0 && *seconds < 1e9) ||
           fail(error, "expected a duration such as 500ms, 90s, 10m or 1h30m, not '%s'", text);
}

bool parse_percentage(const char *text, double *fraction, GError **error)
{
    g_autofree char *digits = g_strchomp(g_strndup(text, strcspn(text, "%")));
    double percent = 0;
    /* A bare 0.05 might mean 5% or 0.05%. */
    bool marked = g_strcmp0(strchr(text, '%'), "%") == 0 || g_str_equal(text, "0");
    if (!marked || !parse_decimal(digits, &percent) || percent < 0)
        return fail(error, "expected a percentage such as 0.5%%, not '%s'", text);
    *fraction = percent / 100;
    return true;
}

static Label format_scaled(double value, double typical, const char *unit)
{
    Label label;
    double size = fabs(typical);
    const char *space = *unit ? " " : "";
    if (size >= 1e12 || (size > 0 && size < 1e-4)) {
        snprintf(label.text, sizeof label.text, "%.3e%s%s", value, space, unit);
    } else {
        int decimals = size > 0 ? MAX(0, 3 - (int)floor(log10(size))) : 0;
        snprintf(label.text, sizeof label.text, "%.*f%s%s", decimals, value, space, unit);
    }
    const char *invalid = NULL;
    if (!g_utf8_validate(label.text, -1, &invalid))
        label.text[invalid - label.text] = '\0';
    return label;
}

double time_scale(double typical, const char **unit)
{
    static const char *const times[] = {"s", "ms", "us", "ns"};
    double scale = 1;
    size_t step = 0;
    if (!g_str_equal(*unit, "s"))
        return scale;
    for (; step < 3 && typical > 0 && typical * scale < 1; step++)
        scale *= 1000;
    *unit = times[step];
    return scale;
}

Label format_value(double value, double typical, const char *unit)
{
    static const char *const sizes[] = {"B", "kB", "MB", "GB"};
    double scale = time_scale(typical, &unit);
    if (g_str_equal(unit, "B")) {
        size_t step = 0;
        for (; step < 3 && typical * scale >= 1000; step++)
            scale /= 1000;
        unit = sizes[step];
        typical = step ? typical : 1000;
    }
    return format_scaled(value * scale, typical * scale, unit);
}

Label format_bytes(double bytes)
{
    return format_value(bytes, bytes, "B");
}

Label format_duration(double seconds)
{
    Label label;
    if (seconds < 9.5)
        snprintf(label.text, sizeof label.text, "%.1f s", seconds);
    else if (seconds < 100)
        snprintf(label.text, sizeof label.text, "%.0f s", seconds);
    else if (seconds < 6000)
        snprintf(label.text, sizeof label.text, "%.0f min", seconds / 60);
    else
        snprintf(label.text, sizeof label.text, "%.0f h", seconds / 3600);
    return label;
}

Label format_change(double ratio)
{
    Label label;
    double percent = 100 * (ratio - 1), size = fabs(percent);
    if (size >= 1e6)
        snprintf(label.text, sizeof label.text, "%+.0e%%", percent);
    else
        snprintf(label.text, sizeof label.text, "%+.*f%%",
                 size >= 999    ? 0
                 : size < 0.995 ? 2
                                : 1,
                 percent);
    return label;
}
