/* The far end: takes a job from standard input, and sends records to standard output. */
#pragma once

#include "analysis/question.h"
#include "git/range.h"
#include "store/store.h"

typedef struct {
    const char *study, *work; /* paths on this machine */
    Question question;
    GHashTable *settings; /* the text for each `measure:` key */
    Revisions revisions;
    const Range *range; /* for `bisect` and `history`; else NULL */
    bool fresh;
    Strings *command;
    GHashTable *received; /* for a store's id, the last line that the other end has */
} Job;

/* Unpacks the study. From now on progress goes to the other end, and the end of the input
 * interrupts. `arena` owns the result. */
Job *worker_receive(Arena *arena, GError **error);
/* Sends the records that the other end lacks, and from now on each one once it is stored. */
void worker_relay(const Job *job, Store *store);
/* `problem` is NULL if the job is done. */
void worker_say_goodbye(const GError *problem);
