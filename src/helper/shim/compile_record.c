#include "helper/shim/compile_record.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void write_quoted(FILE *stream, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+-_=.,:/@%";
    bool quoted = !*word || word[strspn(word, plain)];
    fputs(quoted ? " '" : " ", stream);
    for (; *word; word++)
        *word == '\'' ? fputs("'\\''", stream) : fputc(*word, stream);
    fputs(quoted ? "'" : "", stream);
}

void compile_record_command(const Rules *rules, const List *command)
{
    char *line = NULL, folder[PATH_MAX];
    size_t size = 0;
    FILE *stream = open_memstream(&line, &size);
    if (!stream || !getcwd(folder, sizeof folder))
        die("cannot log the command: %s", strerror(errno));
    fputs("cd", stream);
    write_quoted(stream, folder);
    fputs(" &&", stream);
    for (size_t i = 0; i < command->count; i++)
        write_quoted(stream, command->items[i]);
    fputc('\n', stream);
    fclose(stream);
    append_to_file(rules_path(rules, BUILD_COMMANDS), line, size);
}

/* NULL where no objects are wanted. */
static const char *new_copy(const Rules *rules)
{
    char *path = format_text("%s/XXXXXX", rules_path(rules, BUILD_COMPILED));
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd < 0 && errno != ENOENT)
        die("cannot write %s: %s", path, strerror(errno));
    return fd >= 0 && close(fd) == 0 ? path : NULL;
}

/* A hard link would not do, since the build may write something else into the file. */
void compile_record_object(const Rules *rules, const char *path)
{
    struct stat status;
    const char *copy = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? new_copy(rules) : NULL;
    if (copy && !copy_file(path, copy))
        die("cannot write %s: %s", copy, strerror(errno));
}

/* The build may run the assembler itself. Its text need not be valid, as where it lists offsets. */
static void record_assembly(const Rules *rules, const List *command, const char *path)
{
    const char *copy = has_prefix(path, "/dev/") || *path == '-' ? NULL : new_copy(rules);
    const char *const words[] = {command->items[0], "-c", "-xassembler", path, "-o", copy};
    List assemble = {0};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        list_add(&assemble, words[i]);
    add_machine_options(command, &assemble);
    if (copy && freopen("/dev/null", "w", stderr))
        wait_for(start_child(&assemble));
}

void compile_record_outputs(const Rules *rules, const Invocation *call, const List *command)
{
    bool assembly = list_has(&call->words, "-S");
    for (size_t i = 0; i < call->sources.count; i++) {
        const char *name = base_name(call->sources.items[i]), *dot = strrchr(name, '.');
        const char *output = call->output
                                 ? call->output
                                 : format_text("%.*s.%c", (int)(dot ? dot - name : INT_MAX), name,
                                               assembly ? 's' : 'o');
        if (assembly)
            record_assembly(rules, command, output);
        else
            compile_record_object(rules, output);
    }
}
