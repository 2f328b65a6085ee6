#include "rpn.h"

#include <stdlib.h>

void die(const char *message)
{
    fprintf(stderr, "rpn: %s\n", message);
    exit(EXIT_FAILURE);
}

int main(int argc, char **argv)
{
    static Instruction code[MAX_INSTRUCTIONS];
    FILE *source = argc == 2 ? fopen(argv[1], "r") : NULL;
    if (!source)
        die("give one program to run");
    compile(source, code);
    fclose(source);
    execute(code);
    return EXIT_SUCCESS;
}
