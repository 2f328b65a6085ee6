/* The rules that buildoff wrote for the shim. */
#pragma once

#include "helper/protocol.h"
#include "helper/support.h"

typedef struct {
    const char *records;
    size_t size;
} Rules;

/* Finds the rules beside the shim at `called_as`, or exits. */
Rules rules_load(const char *called_as);
/* The first value of `kind`, or NULL. */
const char *rules_get(const Rules *rules, RuleKind kind);
/* The value of the NAME=VALUE rule of `kind`, or NULL. */
const char *rules_lookup(const Rules *rules, RuleKind kind, const char *name);
void rules_append_all(const Rules *rules, RuleKind kind, List *list);
/* Of one of the BUILD_* files. */
const char *rules_path(const Rules *rules, const char *name);
void rules_log(const Rules *rules, LogEvent event, const char *text);
