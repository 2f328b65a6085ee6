/* Keeps what is needed to prove that an object got the variant's flags. */
#pragma once

#include "helper/shim/invocation.h"
#include "helper/shim/rules.h"

/* Adds `command` to the log for people. */
void compile_record_command(const Rules *rules, const List *command);
/* After `command` succeeded without linking: copies what it made, which the build may rename. */
void compile_record_outputs(const Rules *rules, const Invocation *call, const List *command);
void compile_record_object(const Rules *rules, const char *path);
