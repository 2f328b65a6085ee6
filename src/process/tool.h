/* Running a command that is not measured. */
#pragma once

#include "process/launcher.h"

/* Its standard output, which may hold NULs. Failure is an error that quotes the tool. */
GString *tool_output(Command *command, GError **error);
/* The first line of a tool's output, or NULL. Frees `command`. */
char *tool_line(Command *command);
/* Hands the output to `reader` instead of keeping it. */
bool tool_read(Command *command, OutputReader reader, void *data, GError **error);
/* The same, a line at a time. */
typedef void (*LineReader)(char *line, void *data);
bool tool_read_lines(Command *command, LineReader read, void *data, GError **error);
/* Appends both streams to the file `log`. An error starts with `what`, and quotes the log. `trace`
 * may be NULL. */
bool tool_run_logged(Command *command, const char *what, const char *log, Trace *trace,
                     GError **error);

/* `problem`, then the last lines of `output`, each marked as a quotation. */
char *quote_output(const char *problem, const char *output, size_t size);
/* The same for the end of the file `log`, with where to find the rest. */
char *quote_log(const char *problem, const char *log);
