/* For the tracer: knows which processes are compilers, which is to say that the shim started them.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* `pid` has begun to run the program at `path`. */
void compilers_note_program(pid_t pid, const char *path);
/* `pid` has ended, and has not been waited for yet. */
void compilers_note_end(pid_t pid);
/* Whether it is the shim, was that before it ran another program, or descends from one of those. */
bool is_of_compiler(pid_t pid);
