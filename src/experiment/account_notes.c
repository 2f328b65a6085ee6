#include "experiment/account_notes.h"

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
}

void note_accounts(Store *store, const CellVariant *entry)
{
    for (guint i = 0; i < entry->first->workload->services->len; i++)
        note_account(store, entry, deployment_account(entry->first->deployment, i));
}
