/* System calls that go straight to the kernel. libc's wrappers set errno, and a sanitizer may have
 * replaced them with functions that do not work until it has started. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/syscall.h>

#pragma GCC visibility push(hidden)

/* Returns the result, or minus the number of the error. It leaves errno alone. */
long kernel_call(long number, long first, long second, long third);

/* A file that is read through a buffer small enough for a signal handler's stack. */
typedef struct {
    long descriptor;
    long next, end;
    char buffer[256];
} KernelFile;

/* A file that cannot be opened reads as empty. */
void kernel_file_open(KernelFile *file, const char *path);
/* Returns false if fewer than `size` bytes were left. */
bool kernel_file_read(KernelFile *file, void *bytes, size_t size);
void kernel_file_close(KernelFile *file);

#pragma GCC visibility pop
