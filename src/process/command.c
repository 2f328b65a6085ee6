#include "process/command.h"

#include "base/files.h"
#include "base/words.h"

#include <pwd.h>
#include <unistd.h>

/* Takes `arguments` and `environment`. */
static Command *assemble(Strings *arguments, GHashTable *environment, const char *folder)
{
    Command *command = g_new(Command, 1);
    *command = (Command){.arguments = arguments,
                         .environment = environment,
                         .folder = g_strdup(folder),
                         .uid = -1,
                         .gid = -1};
    if (g_path_is_absolute(folder))
        table_set(environment, "PWD", folder);
    return command;
}

Command *command_new(const char *program, ...)
{
    Command *command = assemble(strings_new(), environment_inherit(), ".");
    table_set(command->environment, "LC_ALL", "C");
    va_list arguments;
    va_start(arguments, program);
    for (const char *word = program; word; word = va_arg(arguments, const char *))
        strings_add(command->arguments, word);
    va_end(arguments);
    return command;
}

bool script_stops_at_failure(const char *text)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(text));
    return strchr(trimmed, '\n');
}

Command *command_shell(const char *text, GHashTable *environment, const char *folder)
{
    Command *command = assemble(strings_new(), environment_copy(environment), folder);
    strings_add(command->arguments, "/bin/sh");
    strings_add(command->arguments, script_stops_at_failure(text) ? "-ec" : "-c");
    strings_add(command->arguments, text);
    return command;
}

Command *command_parse(const char *text, GHashTable *environment, const char *folder,
                       GError **error)
{
    if (words_need_shell(text))
        return command_shell(text, environment, folder);
    g_autoptr(Command) command = assemble(strings_new(), environment_copy(environment), folder);
    g_autoptr(Strings) words = words_split(text, command->environment, error);
    if (!words || (!words->len && !fail(error, "the command is empty")))
        return NULL;
    strings_add_all(command->arguments, words);
    return g_steal_pointer(&command);
}

Command *command_copy(const Command *command)
{
    Command *copy = g_memdup2(command, sizeof *command);
    copy->arguments = strings_copy(command->arguments);
    copy->environment = environment_copy(command->environment);
    copy->folder = g_strdup(command->folder);
    copy->input = g_strdup(command->input);
    copy->packed = NULL;
    return copy;
}

void command_free(Command *command)
{
    if (!command)
        return;
    list_free(command->arguments);
    g_hash_table_unref(command->environment);
    g_clear_pointer(&command->packed, g_byte_array_unref);
    g_free(command->folder);
    g_free(command->input);
    g_free(command);
}

void command_wrap(Command *command, const Strings *words)
{
    EACH (const char, word, words)
        list_insert(command->arguments, word_index, g_strdup(word));
}

bool command_set_user(Command *command, const char *user, GError **error)
{
    if (!user || geteuid() != 0)
        return true;
    const struct passwd *entry = getpwnam(user);
    if (!entry && *user && !user[strspn(user, G_CSET_DIGITS)])
        entry = getpwuid((uid_t)g_ascii_strtoull(user, NULL, 10));
    if (!entry)
        return fail(error, "there is no user '%s'", user);
    command->uid = (int)entry->pw_uid;
    command->gid = (int)entry->pw_gid;
    table_set(command->environment, "USER", entry->pw_name);
    table_set(command->environment, "LOGNAME", entry->pw_name);
    table_set(command->environment, "HOME", entry->pw_dir);
    return true;
}

/* Searches the command's own PATH. What is not found is left for exec to refuse. */
static char *find_program(const Command *command)
{
    const char *name = AT(command->arguments, 0),
               *path = g_hash_table_lookup(command->environment, "PATH");
    if (strchr(name, '/'))
        return g_strdup(name);
    g_auto(GStrv) folders = g_strsplit(path ? path : "/usr/bin:/bin", ":", -1);
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *absolute = path_resolve(**folder ? *folder : ".", command->folder);
        g_autofree char *candidate = path_join(absolute, name);
        if (is_file(candidate) && access(candidate, X_OK) == 0)
            return g_steal_pointer(&candidate);
    }
    return g_strdup("");
}

static void pack_string(GByteArray *packed, const char *text)
{
    g_byte_array_append(packed, (const guint8 *)text, (guint)strlen(text) + 1);
}

const GByteArray *command_pack(Command *command)
{
    if (command->packed)
        return command->packed;
    command->packed = g_byte_array_new();
    g_autofree char *program = find_program(command);
    pack_string(command->packed, command->folder);
    pack_string(command->packed, program);
    EACH (const char, argument, command->arguments)
        pack_string(command->packed, argument);
    g_autoptr(Strings) names = table_sorted_keys(command->environment);
    EACH (const char, name, names) {
        g_autofree char *variable =
            g_strconcat(name, "=", g_hash_table_lookup(command->environment, name), NULL);
        pack_string(command->packed, variable);
    }
    return command->packed;
}

bool cpus_parse(const char *list, uint64_t cpus[CPU_MASK_WORDS], GError **error)
{
    g_auto(GStrv) ranges = g_strsplit(list, ",", -1);
    bool valid = *ranges;
    for (char **range = ranges; valid && *range; range++) {
        g_auto(GStrv) ends = g_strsplit(g_strstrip(*range), "-", 2);
        guint64 first = 0, last = 0, most = CPU_MASK_WORDS * 64 - 1;
        valid =
            ends[0] && g_ascii_string_to_unsigned(ends[0], 10, 0, most, &first, NULL) &&
            g_ascii_string_to_unsigned(ends[1] ? ends[1] : ends[0], 10, first, most, &last, NULL);
        for (guint64 cpu = first; valid && cpu <= last; cpu++)
            cpus[cpu / 64] |= UINT64_C(1) << (cpu % 64);
    }
    return valid || fail(error, "expected CPUs such as 1 or 0,2-3, not '%s'", list);
}

char *helper_file(const char *name, GError **error)
{
    static const char *const places[] = {HELPER_FOLDER_FROM_BINDIR,
                                         "."}; /* installed; just built */
    g_autofree char *program = path_resolve("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(program);
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *path = path_join(folder, places[i], name);
        if (is_file(path))
            return path_resolve(path, NULL);
    }
    fail(error, "the installation is incomplete: %s/%s/%s is missing", folder, places[0], name);
    return NULL;
}
