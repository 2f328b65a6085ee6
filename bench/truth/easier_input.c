/* Maps a tracked file that the command does not name. Each filled cell takes 0.02 units, and 0.03
 * in the new revision, so the time is 1.5. But that revision also blanks half of the cells, which
 * leaves the file's size as it was, and seems to take 0.75. */
#include "work.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

int main(int argc, char **argv)
{
    const char *path = argc > 1 ? argv[1] : "fixtures/grid.txt";
    struct stat status;
    int file = open(path, O_RDONLY);
    require(file >= 0 && fstat(file, &status) == 0, path);
    const char *cells = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    require(cells != MAP_FAILED, "mmap");
    for (off_t i = 0; i < status.st_size; i++)
        if (cells[i] != ' ')
            work(NEW ? 0.03 : 0.02);
    return 0;
}
