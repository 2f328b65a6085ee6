/* Two threads do 80 units each, in 8 pieces or in 10. Time: 1. */
#include "work.h"

#include <pthread.h>

static void *share(void *unused)
{
    int pieces = NEW ? 10 : 8;
    for (int i = 0; i < pieces; i++)
        work(80.0 / pieces);
    return unused;
}

int main(void)
{
    pthread_t other;
    require(pthread_create(&other, NULL, share, NULL) == 0, "pthread_create");
    share(NULL);
    return pthread_join(other, NULL);
}
