#include "cli/dispatch.h"

#include "base/passwords.h"
#include "base/text.h"
#include "cli/generate.h"
#include "process/interrupt.h"

#include <stdio.h>

static void print_overview(FILE *stream)
{
    fputs("buildoff finds out which build of a C or C++ program is really faster.\n\nUsage: "
          "buildoff COMMAND [OPTIONS]\n",
          stream);
    for (const Subcommand *command = subcommands; command->summary; command++)
        fprintf(stream, "  %-7s %-12s %s\n", command->name, command->arguments, command->summary);
    fputs("\n'buildoff COMMAND --help' shows the options, and 'buildoff --version' the version.\n"
          "Exit status: 0 done, 1 --fail-if-slower tripped, 2 bad input, 3 a variant failed,\n4 "
          "--fail-if-unclear tripped.\n",
          stream);
}

static void print_help(const Subcommand *subcommand)
{
    g_autoptr(GString) options = g_string_new(NULL);
    options_describe(subcommand->options, options);
    printf("Usage: buildoff %s [OPTIONS] %s\n%s.\n\n%s\nExample:\n  buildoff %s\n",
           subcommand->name, subcommand->arguments,
           subcommand->summary ? subcommand->summary : "For buildoff's own use", options->str,
           subcommand->example);
}

static const Subcommand *find_subcommand(const char *name, GError **error)
{
    if (g_str_equal(generate_subcommand.name, name))
        return &generate_subcommand;
    g_autoptr(Strings) names = strings_new();
    for (const Subcommand *command = subcommands; command->name; command++) {
        if (g_str_equal(command->name, name))
            return command;
        if (command->summary)
            strings_add(names, command->name);
    }
    g_autofree char *suggestion = text_suggest(name, names);
    fail(error, "there is no command '%s'%s", name, suggestion);
    return NULL;
}

Status dispatch(char **argv, GError **error)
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
    if (!subcommand || !options_parse(&options, arena, subcommand->options, argv + help, error))
        return STATUS_USAGE;
    if (help || options.help) {
        print_help(subcommand);
        return STATUS_DONE;
    }
    EACH (const char, word, options.command)
        passwords_learn(word);
    if (subcommand->starts_processes) {
        passwords_learn_environment();
        interrupt_install();
    }
    return subcommand->run(&options, error);
}
