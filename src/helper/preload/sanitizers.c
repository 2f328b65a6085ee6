/* AddressSanitizer's shared runtime refuses to start if another library comes before it, lest that
 * one replace malloc. Ours do not, so this turns the check off. A program that has its own function
 * of this name hides ours, which is why buildoff also puts the option in ASAN_OPTIONS. */
#include "helper/protocol.h"

/* NOLINTBEGIN(*-reserved-identifier): AddressSanitizer fixes the name */
const char *__asan_default_options(void);

const char *__asan_default_options(void)
{
    return ASAN_ANY_ORDER;
}
/* NOLINTEND(*-reserved-identifier) */
