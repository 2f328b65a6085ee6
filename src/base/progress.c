#include "base/progress.h"

static ProgressSink current_sink;

void progress_set_sink(ProgressSink sink)
{
    current_sink = sink;
}

void progress(ProgressKind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (current_sink)
        current_sink(kind, message);
}
