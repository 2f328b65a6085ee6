/* What one call of a compiler driver asks for. */
#pragma once

#include "helper/support.h"

typedef struct {
    List sources;
    const char *output; /* NULL without -o */
    bool has_input;
    bool generates_code; /* false when it only preprocesses or checks */
    bool links;
    bool shared;
    bool partial; /* -r */
    bool probe;   /* a build system is testing the compiler */
} Invocation;

/* Adds `arguments` to `list`, with the words of each @file in its place. */
void expand_response_files(const char *const *arguments, List *list);

/* `arguments` leaves out the program's name. */
Invocation invocation_parse(const char *const *arguments);
