#include "helper/preload/kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

long kernel_call(long number, long first, long second, long third)
{
#if defined(__x86_64__) && defined(__LP64__)
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(first), "S"(second), "d"(third)
                     : "rcx", "r11", "memory");
    return number;
#elif defined(__aarch64__)
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = first, x1 __asm__("x1") = second,
                     x2 __asm__("x2") = third;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2) : "memory");
    return x0;
#else
    /* Other processors go through libc, which works once this library has been relocated. */
    int saved = errno;
    long result = (syscall)(number, first, second, third);
    result = result == -1 ? -errno : result;
    errno = saved;
    return result;
#endif
}

void kernel_file_open(KernelFile *file, const char *path)
{
    file->descriptor = kernel_call(SYS_openat, AT_FDCWD, (long)path, O_RDONLY | O_CLOEXEC);
    file->next = file->end = 0;
}

bool kernel_file_read(KernelFile *file, void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if (file->next >= file->end) {
            file->next = 0;
            file->end =
                kernel_call(SYS_read, file->descriptor, (long)file->buffer, sizeof file->buffer);
        }
        if (file->end <= 0)
            return false;
        /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): the kernel has filled it */
        ((char *)bytes)[i] = file->buffer[file->next++];
    }
    return true;
}

void kernel_file_close(KernelFile *file)
{
    if (file->descriptor >= 0)
        kernel_call(SYS_close, file->descriptor, 0, 0);
}
