/* The old build takes 25 units, but one random seed in six collides and costs 150 more. The new one
 * always takes 30, and so loses in most runs. Time: 30 / (25 + 150 / 6) = 0.6. */
#include "work.h"

int main(void)
{
    bool collides = chance() < 1.0 / 6;
    work(NEW ? 30 : 25);
    if (!NEW && collides)
        work(150);
    return 0;
}
