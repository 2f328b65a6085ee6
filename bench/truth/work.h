/* Work whose cost is known. Each program is built twice, with NEW as 0 and as 1. */
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#ifndef NEW
#define NEW 0
#endif

static inline void require(bool holds, const char *what)
{
    if (!holds) {
        perror(what);
        exit(1);
    }
}

/* A unit is a million multiplications, which take about a millisecond. Each needs the one before,
 * so neither the place of the code nor the caches change its speed. */
static inline void work(double units)
{
    unsigned long x = 1;
    for (long steps = (long)(units * 1e6); steps > 0; steps--) {
        x = x * 6364136223846793005UL + 1;
        __asm__ volatile("" : "+r"(x));
    }
}

static inline double ms_on(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static inline double now_ms(void)
{
    return ms_on(CLOCK_MONOTONIC);
}

static inline void work_on(clockid_t clock, double ms)
{
    for (double end = ms_on(clock) + ms; ms_on(clock) < end;)
        work(0.005);
}

/* Uses that much CPU time, for programs that weigh work against a sleep or a timer. */
static inline void burn(double ms)
{
    work_on(CLOCK_THREAD_CPUTIME_ID, ms);
}

/* Differs from run to run, evenly between 0 and 1. */
static inline double chance(void)
{
    unsigned bits;
    require(getentropy(&bits, sizeof bits) == 0, "getentropy");
    return bits / 4294967296.0;
}

/* A number that outlasts the run, and is 0 at first. */
static inline long load_count(const char *path)
{
    long count = 0;
    FILE *file = fopen(path, "r");
    if (file) {
        require(fread(&count, sizeof count, 1, file) == 1, path);
        fclose(file);
    }
    return count;
}

/* Overwrites in place, since truncating makes some file systems wait for the disk. */
static inline void store_count(const char *path, long count)
{
    FILE *file = fopen(path, access(path, F_OK) == 0 ? "r+" : "w");
    require(file && fwrite(&count, sizeof count, 1, file) == 1 && fclose(file) == 0, path);
}

/* The number of this run among those that were given the path, from 1. */
static inline long count_run(const char *path)
{
    long run = load_count(path) + 1;
    store_count(path, run);
    return run;
}

/* One benchmark of a suite. */
static inline void benchmark_work(const char *name, double units)
{
    double start = now_ms();
    work(units);
    printf("%s: %.0f ns\n", name, (now_ms() - start) * 1e6);
}
