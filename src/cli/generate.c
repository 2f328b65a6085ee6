/* The manual page and the shells' completions, from the tables of commands and options. */
#include "cli/generate.h"

#include <stdio.h>

static const char *escaped(Arena *arena, const char *text, const char *special)
{
    GString *out = g_string_new(NULL);
    for (; *text; text++)
        g_string_append_printf(out, "%s%c", strchr(special, *text) ? "\\" : "", *text);
    return arena_take_text(arena, g_string_free(out, false));
}

static const char *roff(Arena *arena, const char *text)
{
    g_autoptr(GString) out = g_string_new(escaped(arena, text, "-"));
    g_string_replace(out, "'", "\\(aq", 0);
    return arena_text(arena, out->str);
}

static void print_manual(Arena *arena)
{
    puts(".TH BUILDOFF 1 \"\" \"buildoff " VERSION
         "\"\n.SH NAME\nbuildoff \\- find out which build of a C or C++ program is really faster\n"
         ".SH SYNOPSIS\n.B buildoff\n.I COMMAND\n[\\fIOPTIONS\\fR] [\\fIARGUMENTS\\fR]\n.SH "
         "DESCRIPTION\n"
         "From one study file, buildoff builds each variant of a program, proves that the build is "
         "what it claims, and measures so that noise and lucky code layout cancel.\n"
         "Reports go to standard output, and progress to standard error.\nA study runs commands: "
         "read one before you run it.\n.SH COMMANDS");
    for (const Subcommand *command = subcommands; command->summary; command++) {
        printf(".SS buildoff %s %s\n%s.\n", command->name, command->arguments,
               roff(arena, command->summary));
        OptionList *options = options_shown(arena, command->options);
        EACH (const Option, option, options)
            printf(".TP\n%s\\fB\\-\\-%s\\fR \\fI%s\\fR\n%s\n",
                   option->letter ? arena_printf(arena, "\\fB\\-%c\\fR, ", option->letter) : "",
                   roff(arena, option->name), option->placeholders, roff(arena, option->help));
        printf(".PP\nExample:\n.B buildoff %s\n", roff(arena, command->example));
    }
    puts(".SH EXIT STATUS\n0 done; 1 \\-\\-fail\\-if\\-slower tripped; 2 bad usage or input; 3 a "
         "variant or a host failed; 4 \\-\\-fail\\-if\\-unclear tripped.\n.SH SEE ALSO\n.BR "
         "buildoff\\-study (5)");
}

static void print_bash(Arena *arena)
{
    fputs("_buildoff() {\n    local words\n    case $COMP_CWORD,${COMP_WORDS[1]} in\n    1,*) "
          "words='",
          stdout);
    for (const Subcommand *command = subcommands; command->summary; command++)
        printf("%s ", command->name);
    puts("--help --version' ;;");
    for (const Subcommand *command = subcommands; command->summary; command++) {
        OptionList *options = options_shown(arena, command->options);
        printf("    *,%s) words='", command->name);
        EACH (const Option, option, options)
            printf("--%s ", option->name);
        puts("' ;;");
    }
    puts("    esac\n    COMPREPLY=()\n    [[ $COMP_CWORD != 1 && $2 != -* ]] || mapfile -t "
         "COMPREPLY < <(compgen -W \"$words\" -- \"$2\")\n}\ncomplete -o default -F _buildoff "
         "buildoff");
}

static void print_zsh(Arena *arena)
{
    puts("#compdef buildoff\nif (( CURRENT == 2 )); then\n    local -a names=(");
    for (const Subcommand *command = subcommands; command->summary; command++)
        printf("        \"%s:%s\"\n", command->name, command->summary);
    puts("    )\n    _describe command names\n    return\nfi\nshift words\n(( CURRENT-- ))\ncase "
         "$words[1] in");
    for (const Subcommand *command = subcommands; command->summary; command++) {
        OptionList *options = options_shown(arena, command->options);
        printf("%s) _arguments \\\n", command->name);
        EACH (const Option, option, options)
            printf("    \"*--%s[%s]%s\" \\\n", option->name,
                   escaped(arena, option->help, "[]:$\"`"),
                   *option->placeholders ? arena_printf(arena, ":%s:_files", option->placeholders)
                                         : "");
        puts("    '*:file:_files' ;;");
    }
    puts("esac");
}

static void print_fish(Arena *arena)
{
    for (const Subcommand *command = subcommands; command->summary; command++) {
        printf("complete -c buildoff -f -n __fish_use_subcommand -a %s -d '%s'\n", command->name,
               escaped(arena, command->summary, "'"));
        OptionList *options = options_shown(arena, command->options);
        EACH (const Option, option, options)
            printf("complete -c buildoff -n '__fish_seen_subcommand_from %s' -l %s%s -d '%s'\n",
                   command->name, option->name, *option->placeholders ? " -r" : "",
                   escaped(arena, option->help, "'"));
    }
}

static Status command_generate(Options *options, GError **error)
{
    static const char *const kinds[] = {"man", "bash", "zsh", "fish", NULL};
    void (*const printers[])(Arena *) = {print_manual, print_bash, print_zsh, print_fish};
    int kind = options->arguments->len == 1 ? index_of(kinds, AT(options->arguments, 0)) : -1;
    if (kind < 0) {
        fail(error, "generate takes one of man, bash, zsh and fish");
        return STATUS_USAGE;
    }
    printers[kind](options->arena);
    return STATUS_DONE;
}

const Subcommand generate_subcommand = {"generate",      "man|bash|zsh|fish", NULL,
                                        "generate bash", OPTIONS_INTERNAL,    false,
                                        command_generate};
