/* What to run, where, and as whom. */
#pragma once

#include "helper/protocol.h"
#include "process/environment.h"

typedef struct {
    Strings *arguments;
    GHashTable *environment;
    char *folder;
    char *input;  /* a file for standard input; NULL for none */
    int uid, gid; /* negative to stay the same user */
    uint64_t cpus[CPU_MASK_WORDS];
    GByteArray *packed; /* the launcher's form, made at the first run; change nothing after that */
} Command;

/* The arguments end with NULL. Runs in the current folder, in the C locale. */
Command *command_new(const char *program, ...) G_GNUC_NULL_TERMINATED;
/* A command that a user wrote: run directly where that is possible, else by sh -c. */
Command *command_parse(const char *text, GHashTable *environment, const char *folder,
                       GError **error);
Command *command_shell(const char *text, GHashTable *environment, const char *folder);
/* In a script of several lines, a line that fails must not go unnoticed. */
bool script_stops_at_failure(const char *text);
/* One that can be changed, even if `command` has been packed. */
Command *command_copy(const Command *command);
void command_free(Command *command);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Command, command_free)

/* Puts `words` before its arguments. */
void command_wrap(Command *command, const Strings *words);
/* Takes effect only when buildoff runs as root. `user` may be NULL. */
bool command_set_user(Command *command, const char *user, GError **error);
const GByteArray *command_pack(Command *command);

/* Reads a list such as "0,2-3". */
bool cpus_parse(const char *list, uint64_t cpus[CPU_MASK_WORDS], GError **error);
/* The path of a file that is installed beside the helper. */
char *helper_file(const char *name, GError **error);
