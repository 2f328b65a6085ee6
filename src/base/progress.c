#include "base/progress.h"

#include "base/units.h"

static ProgressSink current_sink;
static char *current_step;
static double step_ends_at;

void progress_set_sink(ProgressSink sink)
{
    current_sink = sink;
}

void progress_set_step(const char *step, double seconds)
{
    replace_text(&current_step, g_strdup(step));
    step_ends_at = seconds_now() + seconds;
}

void progress(ProgressKind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autoptr(GString) message = g_string_new(NULL);
    g_string_vprintf(message, format, arguments);
    va_end(arguments);
    double left = step_ends_at - seconds_now();
    if (kind == PROGRESS_STATUS && current_step && left > 1)
        g_string_append_printf(message, " (%s, about %s of building left)", current_step,
                               format_duration(left).text);
    else if (kind == PROGRESS_STATUS && current_step)
        g_string_append_printf(message, " (%s)", current_step);
    if (current_sink)
        current_sink(kind, message->str);
}
