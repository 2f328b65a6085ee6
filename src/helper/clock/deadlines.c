/* Waits that end at a deadline, which the program worked out from the run's own clock. */
#include "helper/clock/page.h"
#include "helper/clock/times.h"
#include "helper/preload/real.h"

#include <mqueue.h>
#include <pthread.h>
#include <semaphore.h>
#include <threads.h>

#define REAL_DEADLINE shifted(deadline, hidden, &(struct timespec){0})

/* NOLINTBEGIN(bugprone-macro-parentheses): `arguments` brings its own */
/* If the run was stopped during a wait that timed out, its own clock has not reached the deadline
 * yet, so it waits again. */
#define WAIT_AGAIN(type, name, parameters, arguments, timed_out) \
    type name parameters                                         \
    {                                                            \
        for (;;) {                                               \
            int64_t hidden = hidden_now();                       \
            type result = REAL(name) arguments;                  \
            if (!(timed_out) || hidden == hidden_now())          \
                return result;                                   \
        }                                                        \
    }

/* Waiting again on a condition could miss its signal. So a wait that timed out too early returns as
 * a spurious wakeup, which callers must allow for. */
#define WAKE_EARLY(name, parameters, arguments, timed_out)                   \
    int name parameters                                                      \
    {                                                                        \
        int64_t hidden = hidden_now();                                       \
        int result = REAL(name) arguments;                                   \
        return result == (timed_out) && hidden != hidden_now() ? 0 : result; \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#define DEADLINE const struct timespec *deadline
#define RETURNED (result == ETIMEDOUT)
#define IN_ERRNO (result < 0 && REAL_ERRNO == ETIMEDOUT)

/* clang-format off */
WAKE_EARLY(pthread_cond_timedwait, (pthread_cond_t *condition, pthread_mutex_t *mutex, DEADLINE),
           (condition, mutex, REAL_DEADLINE), ETIMEDOUT)
WAKE_EARLY(pthread_cond_clockwait,
           (pthread_cond_t *condition, pthread_mutex_t *mutex, clockid_t clock, DEADLINE),
           (condition, mutex, clock, REAL_DEADLINE), ETIMEDOUT)
WAKE_EARLY(cnd_timedwait, (cnd_t *condition, mtx_t *mutex, DEADLINE),
           (condition, mutex, REAL_DEADLINE), thrd_timedout)
WAIT_AGAIN(int, mtx_timedlock, (mtx_t *mutex, DEADLINE),
           (mutex, REAL_DEADLINE), result == thrd_timedout)
WAIT_AGAIN(int, pthread_mutex_timedlock, (pthread_mutex_t *mutex, DEADLINE),
           (mutex, REAL_DEADLINE), RETURNED)
WAIT_AGAIN(int, pthread_mutex_clocklock, (pthread_mutex_t *mutex, clockid_t clock, DEADLINE),
           (mutex, clock, REAL_DEADLINE), RETURNED)
WAIT_AGAIN(int, pthread_rwlock_timedrdlock, (pthread_rwlock_t *lock, DEADLINE),
           (lock, REAL_DEADLINE), RETURNED)
WAIT_AGAIN(int, pthread_rwlock_timedwrlock, (pthread_rwlock_t *lock, DEADLINE),
           (lock, REAL_DEADLINE), RETURNED)
WAIT_AGAIN(int, pthread_rwlock_clockrdlock, (pthread_rwlock_t *lock, clockid_t clock, DEADLINE),
           (lock, clock, REAL_DEADLINE), RETURNED)
WAIT_AGAIN(int, pthread_rwlock_clockwrlock, (pthread_rwlock_t *lock, clockid_t clock, DEADLINE),
           (lock, clock, REAL_DEADLINE), RETURNED)
WAIT_AGAIN(int, pthread_timedjoin_np, (pthread_t thread, void **value, DEADLINE),
           (thread, value, REAL_DEADLINE), RETURNED)
WAIT_AGAIN(int, pthread_clockjoin_np, (pthread_t thread, void **value, clockid_t clock, DEADLINE),
           (thread, value, clock, REAL_DEADLINE), RETURNED)
WAIT_AGAIN(int, sem_timedwait, (sem_t *semaphore, DEADLINE),
           (semaphore, REAL_DEADLINE), IN_ERRNO)
WAIT_AGAIN(int, sem_clockwait, (sem_t *semaphore, clockid_t clock, DEADLINE),
           (semaphore, clock, REAL_DEADLINE), IN_ERRNO)
WAIT_AGAIN(int, mq_timedsend, (mqd_t queue, const char *text, size_t size, unsigned rank, DEADLINE),
           (queue, text, size, rank, REAL_DEADLINE), IN_ERRNO)
WAIT_AGAIN(ssize_t, mq_timedreceive, (mqd_t queue, char *text, size_t size, unsigned *rank, DEADLINE),
           (queue, text, size, rank, REAL_DEADLINE), IN_ERRNO)
/* clang-format on */
