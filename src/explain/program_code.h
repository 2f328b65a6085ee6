/* What a Program's files say by themselves: sizes, cold parts, calls and instructions. */
#pragma once

#include "explain/program.h"

/* The result of `link`, or the same code linked again if that was stripped. */
char *program_file_with_symbols(const Recipe *recipe, const Link *link, GError **error);
void program_measure_module(Program *program, Module *module);
/* Once all modules are there, so that calls between them resolve. */
bool program_read_instructions(Program *program, GError **error);
