#include "process/tool.h"

#include "base/files.h"
#include "base/text.h"

#include <fcntl.h>

enum { QUOTED_LINES = 10, QUOTED_BYTES = 8192, WINDOW = 1 << 20 };

char *quote_output(const char *problem, const char *output, size_t size)
{
    size_t skipped = size > QUOTED_BYTES ? size - QUOTED_BYTES : 0;
    g_autofree char *lines = text_last_lines(output + skipped, size - skipped, QUOTED_LINES);
    GString *quoted = g_string_new(NULL);
    g_string_printf(quoted, "%s%s", *lines ? "\n" : "", lines);
    g_string_replace(quoted, "\n", "\n| ", 0);
    return g_string_free(g_string_prepend(quoted, problem), false);
}

char *quote_log(const char *problem, const char *log)
{
    char end[QUOTED_BYTES];
    g_autofree char *quoted =
        quote_output(problem, end, file_peek(log, -QUOTED_BYTES, end, sizeof end));
    g_autofree char *shown = path_for_people(log);
    return g_strdup_printf("%s\nThe whole log is %s", quoted, shown);
}

static bool run_alone(Launch *launch, GError **error)
{
    Batch batch = {.launches = launch, .count = 1, .strays = STRAYS_KEEP};
    g_autoptr(Launcher) launcher = launcher_new(error);
    return launcher && launcher_run(launcher, &batch, error);
}

bool tool_read(Command *command, OutputReader reader, void *data, GError **error)
{
    Capture out, err;
    capture_init(&out, WINDOW, reader, data);
    capture_init(&err, 0, NULL, NULL);
    Launch launch = {.command = command, .out = &out, .err = &err};
    bool ok = run_alone(&launch, error);
    g_autofree char *failure = ok ? launch_problem(&launch) : NULL;
    if (failure) {
        const GString *said = err.window->len ? err.window : out.window;
        g_autofree char *quoted = quote_output(failure, said->str, said->len);
        ok = fail(error, "%s %s", path_name(AT(command->arguments, 0)), quoted);
    }
    capture_clear(&out);
    capture_clear(&err);
    return ok;
}

typedef struct {
    LineReader read;
    void *data;
} Lines;

static void split_lines(const char *text, size_t size, size_t repeated, void *data)
{
    const Lines *lines = data;
    g_autofree char *fresh = g_strndup(text + repeated, size - repeated);
    for (char *rest = fresh; rest && *rest;)
        lines->read(strsep(&rest, "\n"), lines->data);
}

bool tool_read_lines(Command *command, LineReader read, void *data, GError **error)
{
    return tool_read(command, split_lines, &(Lines){read, data}, error);
}

static void keep_all(const char *text, size_t size, size_t repeated, void *kept)
{
    g_string_append_len(kept, text + repeated, (gssize)(size - repeated));
}

GString *tool_output(Command *command, GError **error)
{
    g_autoptr(GString) output = g_string_new(NULL);
    return tool_read(command, keep_all, output, error) ? g_steal_pointer(&output) : NULL;
}

char *tool_line(Command *command)
{
    g_autoptr(GString) output = tool_output(command, NULL);
    command_free(command);
    return output ? g_strndup(output->str, strcspn(output->str, "\n")) : NULL;
}

bool tool_run_logged(Command *command, const char *what, const char *log, Trace *trace,
                     GError **error)
{
    g_auto(Descriptor) fd = open(log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (fd < 0)
        return fail_errno(error, "cannot write %s", log);
    Launch launch = {.command = command, .log = fd, .trace = trace};
    if (!run_alone(&launch, error))
        return false;
    g_autofree char *failure = launch_problem(&launch);
    g_autofree char *quoted = failure ? quote_log(failure, log) : NULL;
    return !failure || fail(error, "%s %s", what, quoted);
}
