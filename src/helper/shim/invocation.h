/* What one call of a compiler driver asks for. */
#pragma once

#include "helper/support.h"

typedef struct {
    List words;        /* with response files expanded */
    List linker_words; /* those passed on by -Wl and -Xlinker */
    List sources;
    const char *output; /* NULL without -o */
    bool has_input;
    bool generates_code; /* false when it only preprocesses or checks */
    bool links;
    bool shared;
    bool partial; /* -r */
    bool probe;   /* a build system is testing the compiler */
} Invocation;

/* Splits in place, by gcc's rules for quotes and backslashes. */
List split_words(char *text);
/* Adds `arguments` to `list`, with the words of each @file in its place. */
void expand_response_files(const char *const *arguments, List *list);

/* `arguments` leaves out the program's name. */
Invocation invocation_parse(const char *const *arguments);
/* The next value of the linker's long option `name`, from word `*at` on; or NULL. */
const char *invocation_linker_option(const Invocation *call, const char *name, size_t *at);
/* Adds the options of `command` that choose the machine. */
void add_machine_options(const List *command, List *compile);
