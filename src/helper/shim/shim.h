/* Stands in for a compiler, linker or archiver, by the rules in the folder it was called from. */
#pragma once

/* argv[0] lacks the folder when PATH found the shim. */
const char *shim_called_as(void);
/* An export compiles this as its `main`. */
int shim_main(int argc, char **argv);
