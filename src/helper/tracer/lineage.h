/* Remembers which programs led to each watched process, by fork and by exec. A driver that calls
 * system("worker") leads to the worker, although a shell stands between them. */
#pragma once

#include <sys/types.h>

typedef struct Lineage {
    const char *program;
    const struct Lineage *starter; /* NULL for the first program */
} Lineage;

void lineage_note_fork(pid_t parent, pid_t child);
/* `pid` now runs `program`. Returns the programs that led to it, each once; or NULL. */
const Lineage *lineage_note_program(pid_t pid, const char *program);
void lineage_note_end(pid_t pid);
