/* The parts of a work folder, and how long their contents stay.
 *
 * The user may have files of their own anywhere in a work folder, even in these parts. What is
 * buildoff's are the marked folders within them; see base/mark.h. */
#pragma once

#include "base/base.h"

#define WORK_BUILDS "builds"
#define WORK_SOURCES "sources"       /* snapshots */
#define WORK_CONFIGURED "configured" /* what `configure` made, named as its build is */
#define WORK_COMPILE_CACHE "compile-cache"
#define WORK_SCRATCH "scratch" /* what a command needs only until it has finished */
#define WORK_INPUTS "inputs"
#define WORK_LATEST WORK_INPUTS "/latest"     /* what each build and cell last depended on */
#define WORK_LOCAL_HOST WORK_BUILDS "/worker" /* the work of `--host local` */

#define WORK_HISTORY_JOURNAL "history.jsonl"
#define WORK_TUNE_JOURNAL "tune.jsonl"
#define WORK_TUNED_VARIANTS "tuned.json"

/* In a build's folder, beside those of helper/protocol.h. */
#define BUILD_PREFIX "prefix"
#define BUILD_DATA "data"
#define BUILD_REPOSITORY "git" /* see git/stand_in.h */
#define BUILD_DONE "done.json"

/* Whether buildoff keeps it there. */
bool path_is_of_work(const char *path, const char *work);
/* The marked folder `name` in WORK_SCRATCH, with whatever an unfinished command left in it. */
char *work_scratch(const char *work, const char *name, GError **error);
/* Removes the least recently used of what is past the bounds in docs/files.md. Builds that were
 * used after `since`, in nanoseconds, stay. So does the latest build of each of `variants`. */
void work_prune(const char *work, int64_t since, const Strings *variants);
/* Removes the link in `builds` by which the compile cache knows the copy that is being built. */
void work_remove_alias(const char *builds);
/* Removes all but the results. */
bool work_clean(const char *work, GError **error);
