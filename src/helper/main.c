#include "helper/launcher.h"
#include "helper/shim.h"
#include "helper/support.h"

#include <string.h>
#include <sys/auxv.h>

int main(int argc, char **argv)
{
    /* argv[0] lacks the folder when PATH found the shim, and the rules lie in that folder. */
    const char *called_as = (const char *)getauxval(AT_EXECFN);
    if (strcmp(base_name(called_as), "buildoff-helper") != 0)
        return shim_main(called_as, argv);
    if (argc != 2 || strcmp(argv[1], "launch") != 0)
        die("this program is part of buildoff, and not for direct use");
    return launcher_main();
}
