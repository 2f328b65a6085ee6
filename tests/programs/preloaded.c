/* The program around preloaded_checks.c. Tests link it with allocators and sanitizers. */
#include "preloaded_checks.h"

#include <stdio.h>

#ifdef OWN_ASAN_OPTIONS
const char *__asan_default_options(void)
{
    return "detect_leaks=0";
}
#endif

static void before_libc(void)
{
    check_at("preinit");
}

__attribute__((used, section(".preinit_array"))) static void (*const first)(void) = before_libc;

/* With an argument, it only shows that it can start. */
int main(int argc, char **argv)
{
    if (argc == 1) {
        check_at("main");
        check_last();
    }
    puts("cost 1");
    return 0;
}
