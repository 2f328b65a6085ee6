#include "helper/clock/page.h"

#include "helper/preload/real.h"
#include "helper/preload/variables.h"

#include <stdio.h>

/* Stands for the shared page in a process that has none. It hides no time. */
static ClockPage private_page;
ClockPage *_Atomic chosen_page;

/* NULL if the environment names no page, or one that this process cannot attach. */
static ClockPage *attach_shared_page(void)
{
    char digits[11];
    if (!variable_read(CLOCK_VARIABLE, digits, sizeof digits) || !*digits)
        return NULL;
    long id = 0;
    for (const char *digit = digits; *digit; digit++) {
        if (*digit < '0' || *digit > '9')
            return NULL;
        id = id * 10 + (*digit - '0');
    }
    long address = kernel_call(SYS_shmat, id, 0, 0);
    return address < 0 && address > -4096 ? NULL : (ClockPage *)address;
}

/* Several threads may come here at once, or a signal handler while its thread is here. The first
 * choice holds for all of them and for good, so a process never changes from one clock to another.
 */
ClockPage *choose_page(void)
{
    ClockPage *shared = attach_shared_page(), *own = shared ? shared : &private_page, *first = NULL;
    if (atomic_compare_exchange_strong(&chosen_page, &first, own))
        return own;
    if (shared)
        kernel_call(SYS_shmdt, (long)shared, 0, 0);
    return first;
}

bool clock_page_is_shared(void)
{
    return clock_page() != &private_page;
}

/* Chooses the page before the program can change its user or its environment. */
__attribute__((constructor)) static void start(void)
{
    int saved = REAL_ERRNO;
    if (clock_page()->wants_lines)
        REAL(setvbuf)(stdout, NULL, _IOLBF, 0);
    REAL_ERRNO = saved;
}
