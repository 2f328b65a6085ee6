#include "profiler/perf.h"

#include "base/files.h"
#include "process/tool.h"

typedef struct {
    long pid;
    uint64_t start, size, offset;
    const char *path;
} Mapping;

static Command *record_command(const char *file)
{
    Command *command = command_new("perf", "record", "--event=cpu-clock", "--no-buildid",
                                   "--no-buildid-cache", "--no-bpf-event", "--output", file, NULL);
    strings_addf(command->arguments, "--count=%.0f", PERF_PERIOD_SECONDS * 1e9);
    table_set(command->environment, "PERF_CONFIG", "/dev/null"); /* which may ask for call graphs */
    return command;
}

bool perf_check(const char *scratch, GError **error)
{
    g_autofree char *file = path_join(scratch, "check.data");
    g_autoptr(Command) command = record_command(file);
    strings_add(command->arguments, "true");
    if (tool_read(command, NULL, NULL, error) &&
        (is_file(file) || fail(error, "perf wrote nothing")))
        return true;
    g_prefix_error(error, "perf cannot record (it needs the package linux-perf, and "
                          "kernel.perf_event_paranoid of 2 or less): ");
    return false;
}

Command *perf_record_command(const GArray *pids, const char *file)
{
    Command *command = record_command(file);
    GString *list = g_string_new("--pid");
    for (guint i = 0; i < pids->len; i++)
        g_string_append_printf(list, "%c%d", i ? ',' : '=', g_array_index(pids, int, i));
    list_add(command->arguments, g_string_free(list, false));
    /* perf starts its command once it has attached. */
    strings_add(command->arguments, "/bin/sh");
    strings_add(command->arguments, "-c");
    strings_add(command->arguments, "echo " PERF_READY "; exec sleep 86400");
    return command;
}

/* "PERF_RECORD_MMAP2 7/7: [0x5000(0x1000) @ 0x1000 fe:00 12 0]: r-xp /path" */
static void read_mapping(char *event, GArray *mappings)
{
    char *pid = strchr(event, ' '), *range = strchr(event, '['), *rights = strstr(event, "]: ");
    char *size = range ? strchr(range, '(') : NULL, *offset = range ? strchr(range, '@') : NULL;
    char *path = rights ? strchr(rights + 3, ' ') : NULL;
    if (!pid || !size || !offset || !path)
        return;
    Mapping mapping = {g_ascii_strtoll(pid, NULL, 10), g_ascii_strtoull(range + 1, NULL, 16),
                       g_ascii_strtoull(size + 1, NULL, 16), g_ascii_strtoull(offset + 1, NULL, 16),
                       path + 1};
    g_array_append_val(mappings, mapping);
}

/* A forked child has no events of its own, and uses those of another process. */
static const Mapping *find_mapping(const GArray *mappings, long pid, const char *path,
                                   uint64_t address)
{
    const Mapping *inherited = NULL;
    for (guint i = mappings->len; i-- > 0;) {
        const Mapping *mapping = &g_array_index(mappings, Mapping, i);
        if (address - mapping->start >= mapping->size || !g_str_equal(mapping->path, path))
            continue;
        if (mapping->pid == pid)
            return mapping;
        inherited = inherited ? inherited : mapping;
    }
    return inherited;
}

/* "  7   55d0c0a01234 (/path)" */
static void read_sample(char *line, const GArray *mappings, const ProfileSink *sink)
{
    char *rest = NULL;
    long pid = g_ascii_strtoll(line, &rest, 10);
    uint64_t address = g_ascii_strtoull(rest, &rest, 16);
    if (!g_str_has_prefix(rest, " (") || !g_str_has_suffix(rest, ")"))
        return;
    rest[strlen(rest) - 1] = '\0';
    const char *path = rest + 2;
    const Mapping *mapping = address >> 63 ? NULL : find_mapping(mappings, pid, path, address);
    sink->add_cost(sink->data,
                   (Place){address >> 63 ? KERNEL_OBJECT : path,
                           mapping ? address - mapping->start + mapping->offset : 0, true},
                   PERF_PERIOD_SECONDS);
}

void perf_parse(char *text, const ProfileSink *sink)
{
    g_autoptr(GArray) mappings = g_array_new(false, false, sizeof(Mapping));
    while (text) {
        char *line = strsep(&text, "\n"), *event = strstr(line, "PERF_RECORD_MMAP");
        if (event)
            read_mapping(event, mappings);
        else
            read_sample(line, mappings, sink);
    }
}

bool perf_read(const char *file, const ProfileSink *sink, GError **error)
{
    g_autoptr(Command) command = command_new("perf", "script", "--fields=pid,ip,dso",
                                             "--show-mmap-events", "--input", file, NULL);
    table_set(command->environment, "PERF_CONFIG", "/dev/null");
    table_set(command->environment, "DEBUGINFOD_URLS", "");
    g_autoptr(GString) text = tool_output(command, error);
    if (text)
        perf_parse(text->str, sink);
    return text;
}
