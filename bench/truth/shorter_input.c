/* A line of the input takes 0.4 units, and 0.8 in the new revision, so the time is 2. But that
 * revision also cuts the tracked input from 100 lines to 40, and seems to take 0.8. */
#include "work.h"

int main(int argc, char **argv)
{
    FILE *input = fopen(argv[1], "r");
    require(input, argv[1]);
    for (char line[80]; fgets(line, sizeof line, input);)
        work(NEW ? 0.8 : 0.4);
    return fclose(input);
}
