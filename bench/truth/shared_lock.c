/* Holds the lock of a cache that all builds share, as a package manager does, while it works for 50
 * units, or in the new build for 60. A run that is alone never waits for it. Time: 1.2. */
#include "work.h"

#include <fcntl.h>
#include <sys/file.h>

int main(int argc, char **argv)
{
    int lock = open(argv[1], O_RDWR | O_CREAT, 0600);
    require(lock >= 0, argv[1]);
    while (flock(lock, LOCK_EX | LOCK_NB) != 0)
        usleep(2000);
    work(NEW ? 60 : 50);
    return close(lock);
}
