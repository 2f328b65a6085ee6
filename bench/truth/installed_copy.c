/* Hands its work to a helper, which is this file under another name, and whose 30 units become 60,
 * so the time is 2. But it looks on PATH, and finds an old copy of the helper there. */
#include "work.h"

int main(int argc, char **argv)
{
    if (argc == 1) {
        execlp("prog-helper", "prog-helper", "work", (char *)NULL);
        return 127;
    }
    work(NEW ? 60 : 30);
    return 0;
}
