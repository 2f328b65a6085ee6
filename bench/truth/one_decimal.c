/* 70 ms of CPU time become 91, so the time is 1.3. But the study reads the program's own report,
 * which has one decimal, and is 0.1 s for both. */
#include "work.h"

int main(void)
{
    burn(NEW ? 91 : 70);
    printf("took %.1f s\n", (double)clock() / CLOCKS_PER_SEC);
    return 0;
}
