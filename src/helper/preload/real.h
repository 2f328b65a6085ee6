/* How a preloaded library calls the functions that it stands in for, and the rest of libc.
 *
 * A stand-in can be called at any moment: by an allocator that is starting up and holds its lock,
 * by a signal handler, by a child of vfork, before any constructor has run, and even before the
 * loader has relocated this library, if another library's ifunc resolver makes the call.
 *
 * dlsym is safe in none of those places, since it takes a lock and may allocate. For example,
 * jemalloc reads the clock while it starts. If the clock's stand-in called dlsym, that could call
 * malloc, which would start jemalloc again, and so on until the stack ran out.
 *
 * So the code that a stand-in runs keeps to these rules:
 *
 * - It reaches libc only through REAL and REAL_ERRNO, and the kernel through kernel.h.
 * - It does not allocate, take a lock or use thread-local variables.
 * - It does not count on a constructor. State is set up on first use, and published atomically.
 * - It does not call another stand-in by name, since the program may have replaced that one.
 * - It has no static variable whose initial value is an address, which would need relocating.
 * - What its files share is declared with hidden visibility, so that calls are direct. */
#pragma once

#include <errno.h>
#include <stdatomic.h>

/* The function that the program would have called without this library: that of libc, or of a
 * sanitizer that comes before libc. Threads that look it up at once all store the same address. */
#define REAL(name)                                                       \
    __extension__({                                                      \
        static void *_Atomic kept;                                       \
        void *found = atomic_load_explicit(&kept, memory_order_relaxed); \
        if (__builtin_expect(!found, 0)) {                               \
            found = real_function(#name);                                \
            atomic_store_explicit(&kept, found, memory_order_relaxed);   \
        }                                                                \
        (__typeof__(name) *)found;                                       \
    })

#define REAL_ERRNO (*REAL(__errno_location)())

/* Finds the default version of `name` in the libraries that follow this one, by reading their
 * symbol tables. It ends the process with a message if there is none. Use it through REAL. */
__attribute__((visibility("hidden"), returns_nonnull)) void *real_function(const char *name);
