#include "helper/launcher/launcher.h"
#include "helper/shim/shim.h"
#include "helper/support.h"
#include "helper/trainer/trainer.h"

#include <string.h>

int main(int argc, char **argv)
{
    if (strcmp(base_name(shim_called_as()), "buildoff-helper") != 0)
        return shim_main(argc, argv);
    if (argc >= 2 && strcmp(argv[1], "train") == 0)
        return trainer_main(argc, argv);
    if (argc != 2 || strcmp(argv[1], "launch") != 0)
        die("this program is part of buildoff, and not for direct use");
    return launcher_main();
}
