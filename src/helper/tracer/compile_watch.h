/* For the tracer: finds the files that a compiler opens behind ccache's back, as for #embed or an
 * assembler's .include. COMPILE_BEGINS in protocol.h says how the shim asks for them. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* True if `pid` looked for `path` only to speak to the tracer. */
bool compile_watch_request(pid_t pid, const char *path);
/* `pid` is about to open `path`. */
void compile_watch_open(pid_t pid, const char *path, bool writes);
/* `pid` is about to ask about `path`. True if it is part of a compile and there is no such file. */
bool compile_watch_misses(pid_t pid, const char *path);
/* `pid` is about to run a program. The parts of `gcc -pipe` get this far in their order, whereas
 * they may be seen to have started in any. */
void compile_watch_program(pid_t pid);
