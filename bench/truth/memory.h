/* Memory whose size is known. */
#pragma once

#include "work.h"

#include <string.h>
#include <sys/wait.h>

static inline char *fill(size_t megabytes)
{
    char *block = malloc(megabytes << 20);
    require(block, "malloc");
    memset(block, 1, megabytes << 20);
    __asm__ volatile("" : : "r"(block) : "memory");
    return block;
}

/* Forks workers that each call `start`. Once all have, they stay for 30 units of the parent's. */
static inline void hold_with_workers(int workers, void (*start)(void))
{
    int ready[2], done[2];
    char byte = 0;
    require(pipe(ready) == 0 && pipe(done) == 0, "pipe");
    for (int i = 0; i < workers; i++) {
        pid_t worker = fork();
        require(worker >= 0, "fork");
        if (worker == 0) {
            close(done[1]);
            start();
            _exit(write(ready[1], &byte, 1) != 1 || read(done[0], &byte, 1) != 0);
        }
    }
    close(ready[1]);
    for (int i = 0; i < workers; i++)
        require(read(ready[0], &byte, 1) == 1, "read");
    work(30);
    close(done[1]);
    while (wait(NULL) > 0)
        continue;
}
