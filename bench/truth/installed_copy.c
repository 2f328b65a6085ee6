/* Hands its work to a helper, which is this file under another name, and whose 50 units become 100,
 * so the time is 2. But it looks on PATH, and finds an old copy of the helper there. */
#include "work.h"

int main(int argc, char **argv)
{
    if (argc == 1) {
        execlp("prog-helper", "prog-helper", "work", (char *)NULL);
        return 127;
    }
    work(NEW ? 100 : 50);
    return 0;
}
