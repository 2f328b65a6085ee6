#include "experiment/account_notes.h"

/* Less than these is taken for a service's housekeeping. */
#define NOTABLE_SHARE_BETWEEN_RUNS 0.25
#define NOTABLE_SECONDS_BETWEEN_RUNS 0.5

static void note_account(Store *store, const CellVariant *entry, const Account *account)
{
    const Workload *workload = entry->first->workload;
    const ProcessSpec *service = account->service;
    g_autofree char *who = service_for_people(service);
    if (account->was_killed)
        store_add_note(store, "server-killed",
                       "In %s, %s did not stop in time, and was killed; check its 'stop'.",
                       workload->name, who);
    if (account->stayed_busy && service->for_each_run)
        store_add_note(store, "busy-start",
                       "In %s, %s was still busy long after its port had opened. If it was loading "
                       "data, that is in the times; say in 'ready' how to tell that it can answer.",
                       workload->name, who);
    double between = account->cpu_seconds[PHASE_BETWEEN_RUNS];
    /* A `prepare` may well give it work. */
    if (service->measured && !processes_find(workload->processes, ROLE_PREPARE) &&
        between > NOTABLE_SECONDS_BETWEEN_RUNS &&
        between > NOTABLE_SHARE_BETWEEN_RUNS * (between + account->cpu_seconds[PHASE_IN_RUN]))
        store_add_note(store, "works-between-runs",
                       "In %s, %s of %s used over a quarter of its CPU time between runs. That "
                       "work is in none of its figures, and may have slowed the other variants.",
                       workload->name, who, entry->variant->name);
}

void note_accounts(Store *store, const CellVariant *entry)
{
    for (guint i = 0; i < entry->first->workload->services->len; i++)
        note_account(store, entry, deployment_account(entry->first->deployment, i));
}
