/* All the work is in a shared library, which is this file with -DLIBRARY, and whose 50 units become
 * 30, so the time is 0.6. But LD_LIBRARY_PATH leads to an installed old copy, and comes before the
 * program's own run path. */
#include "work.h"

void encode(void);

#ifdef LIBRARY
void encode(void)
{
    work(NEW ? 30 : 50);
}
#else
int main(void)
{
    encode();
    return 0;
}
#endif
