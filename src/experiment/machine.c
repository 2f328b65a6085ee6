#include "experiment/machine.h"

#include "base/cpus.h"
#include "base/files.h"
#include "base/text.h"

#include <sys/utsname.h>

Machine machine_describe(Arena *arena)
{
    struct utsname kernel;
    uname(&kernel);
    g_autofree char *processors = file_text("/proc/cpuinfo");
    g_autofree char *cpu =
        regex_first("^(?:model name|cpu|uarch)\\s*: (.+)$", processors ? processors : "");
    g_autofree char *system = g_get_os_info(G_OS_INFO_KEY_PRETTY_NAME);
    return (Machine){
        .host = g_get_host_name(),
        .cpu = arena_text(arena, cpu ? cpu : kernel.machine),
        .system = arena_printf(arena, "%s%s%s %s", system ? system : "", system ? ", " : "",
                               kernel.sysname, kernel.release),
        .cpus = cpus_available(),
    };
}
