/* Finds programs that a workload took from elsewhere, although its build makes them.
 *
 * A name alone does not show a mistake. A build may make a `sort` that the study has nothing to do
 * with, and a server is best measured with one fixed copy of its client. So such a program fails
 * the variant only in these cases:
 *
 * - One of the variant's own programs led to it, as git leads to git-remote-http.
 * - It is part of what is compared, the variant's own copy did not run, and either none of the
 *   variant's programs ran, or it is no tool of the system's, as in /usr/local or ~/bin. */
#pragma once

#include "building/proof.h"

/* `trace` is of the client or of the measured services, and `own` has the workload's own files.
 * `compared` is false for a client that only puts load on services. `doubts` gets a sentence for
 * each tool of the system's that was let pass. */
bool installed_check(Proof *proof, const OwnFileList *own, const Trace *trace, bool compared,
                     Strings *doubts, GError **error);
