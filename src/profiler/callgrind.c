#include "profiler/callgrind.h"

#include "base/files.h"
#include "process/tool.h"

#define COUNTS "counts."

bool callgrind_check(GError **error)
{
    g_autoptr(Command) command =
        command_new("valgrind", "--tool=callgrind", "--callgrind-out-file=/dev/null", "true", NULL);
    if (tool_read(command, NULL, NULL, error))
        return true;
    g_prefix_error(error, "callgrind does not work (it needs the package valgrind): ");
    return false;
}

Strings *callgrind_wrapper(const char *folder)
{
    /* A child would otherwise report its parent's counts again. */
    static const char *const words[] = {
        "valgrind",         "--tool=callgrind", "--dump-before=fork", "--trace-children=yes",
        "--dump-instr=yes", "--dump-line=no",   "--compress-pos=no",  "--compress-strings=no",
        "--vgdb=no"};
    Strings *wrapper = strings_new();
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        strings_add(wrapper, words[i]);
    g_autoptr(GString) escaped = g_string_new(folder);
    g_string_replace(escaped, "%", "%%", 0);
    strings_addf(wrapper, "--callgrind-out-file=%s/" COUNTS "%%p", escaped->str);
    strings_addf(wrapper, "--log-file=%s/log.%%p", escaped->str);
    return wrapper;
}

void callgrind_parse(char *text, const ProfileSink *sink)
{
    const char *object = UNKNOWN_OBJECT, *callee_object = NULL;
    Place callee = {0};
    double calls = 0;
    while (text) {
        char *line = strsep(&text, "\n"), *rest = NULL;
        if (g_str_has_prefix(line, "ob=")) {
            object = line[3] == '/' ? line + 3 : UNKNOWN_OBJECT;
        } else if (g_str_has_prefix(line, "cob=")) {
            callee_object = line + 4;
        } else if (g_str_has_prefix(line, "calls=")) {
            calls = (double)g_ascii_strtoull(line + 6, &rest, 10);
            callee =
                (Place){callee_object ? callee_object : object, g_ascii_strtoull(rest, NULL, 16)};
            callee_object = NULL;
        } else if (g_str_has_prefix(line, "0x")) {
            /* After "calls=" the cost is the callee's, which has its own lines. */
            Place place = {object, g_ascii_strtoull(line, &rest, 16)};
            if (callee.object)
                sink->add_calls(sink->data, place, callee, calls);
            else
                sink->add_cost(sink->data, place, (double)g_ascii_strtoull(rest, NULL, 10));
            callee.object = NULL;
        }
    }
}

bool callgrind_read(const char *folder, const ProfileSink *sink, GError **error)
{
    bool any = false;
    g_autoptr(Strings) names = folder_list(folder);
    EACH (const char, name, names) {
        g_autofree char *path = path_join(folder, name);
        g_autofree char *text = g_str_has_prefix(name, COUNTS) ? file_text(path) : NULL;
        any |= text && *text;
        callgrind_parse(text, sink);
    }
    return any || fail(error, "callgrind left no counts in %s; was the program killed?", folder);
}
