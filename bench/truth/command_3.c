/* 40 units become 41.2. Time: 1.03. */
#include "work.h"

int main(void)
{
    work(NEW ? 41.2 : 40);
    return 0;
}
