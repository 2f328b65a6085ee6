#include "cli/commands.h"

#include "base/text.h"
#include "cli/terminal.h"
#include "process/interrupt.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

typedef struct {
    const char *name, *arguments, *summary, *example;
    int options;
    Status (*run)(Options *options, GError **error);
} Subcommand;

enum { OPTIONS_OF_MEASURING = OPTIONS_REPORT | OPTIONS_GOAL | OPTIONS_MEASURING };

static const Subcommand subcommands[] = {
    {"run", "[STUDY]", "Build, train, measure and report", "run --variant lto+pgo --budget 5m",
     OPTIONS_WORK | OPTIONS_OF_MEASURING | OPTIONS_RUN, command_run},
    {"time", "CMD CMD...", "Compare ready-made commands, with no study file",
     "time './old input.txt' './new input.txt'",
     OPTIONS_OF_MEASURING | OPTIONS_TIME | OPTIONS_NAMES, command_time},
    {"stats", "FILE...", "Compare numbers that were measured elsewhere",
     "stats before.txt after.txt --better higher",
     OPTIONS_REPORT | OPTIONS_GOAL | OPTIONS_STATS | OPTIONS_NAMES, command_stats},
    {"report", "[RESULTS]", "Report again from stored results", "report --all-pairs --format json",
     OPTIONS_WORK | OPTIONS_REPORT | OPTIONS_GOAL, command_report},
    {"clean", "[STUDY]", "Remove the builds, and keep the results", "clean", OPTIONS_WORK,
     command_clean},
};

static void print_overview(FILE *stream)
{
    fputs("buildoff finds out which build of a C or C++ program is really faster.\n\nUsage:\n",
          stream);
    for (size_t i = 0; i < G_N_ELEMENTS(subcommands); i++)
        fprintf(stream, "  buildoff %-6s %-11s %s\n", subcommands[i].name, subcommands[i].arguments,
                subcommands[i].summary);
    fputs("\n'buildoff COMMAND --help' shows the options, and 'buildoff --version' the version.\n"
          "Exit status: 0 done, 1 --fail-if-slower tripped, 2 bad input, 3 a variant failed.\n",
          stream);
}

static void print_help(const Subcommand *subcommand)
{
    g_autoptr(GString) options = g_string_new(NULL);
    options_describe(subcommand->options, options);
    printf("Usage: buildoff %s [OPTIONS] %s\n%s.\n\n%s\nExample:\n  buildoff %s\n",
           subcommand->name, subcommand->arguments, subcommand->summary, options->str,
           subcommand->example);
}

static const Subcommand *find_subcommand(const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = strings_new();
    for (size_t i = 0; i < G_N_ELEMENTS(subcommands); i++) {
        if (g_str_equal(subcommands[i].name, name))
            return &subcommands[i];
        strings_add(names, subcommands[i].name);
    }
    g_autofree char *suggestion = text_suggest(name, names);
    fail(error, "there is no command '%s'%s", name, suggestion);
    return NULL;
}

static Status dispatch(char **argv, GError **error)
{
    static const char *const help_words[] = {"--help", "-h", "help", NULL};
    bool help = *argv && g_strv_contains(help_words, *argv);
    if (!argv[help]) {
        print_overview(help ? stdout : stderr);
        return help ? STATUS_DONE : STATUS_USAGE;
    }
    if (g_str_equal(*argv, "--version")) {
        puts("buildoff " VERSION);
        return STATUS_DONE;
    }
    const Subcommand *subcommand = find_subcommand(argv[help], error);
    g_autoptr(Arena) arena = arena_new();
    Options options;
    if (!subcommand || !options_parse(&options, arena, subcommand->options, argv + help + 1, error))
        return STATUS_USAGE;
    if (help || options.help) {
        print_help(subcommand);
        return STATUS_DONE;
    }
    if (subcommand->options & OPTIONS_MEASURING)
        interrupt_install();
    return subcommand->run(&options, error);
}

int main(int argc, char **argv)
{
    /* A closed standard stream would lend its number to the next file, such as the store. */
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0)
            return STATUS_USAGE;
    signal(SIGCHLD, SIG_DFL);
    progress_set_sink(terminal_show);
    g_autoptr(GError) error = NULL;
    Status status = dispatch(argv + 1, &error);
    terminal_clear_status();
    if (interrupt_signal()) {
        progress(PROGRESS_STEP, "interrupted");
        signal(interrupt_signal(), SIG_DFL);
        raise(interrupt_signal());
    }
    if (error)
        progress(PROGRESS_WARNING, "%s", error->message);
    return (int)status;
}
