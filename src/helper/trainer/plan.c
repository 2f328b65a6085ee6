#include "helper/trainer/plan.h"

#include <string.h>

#define PLACE(owner, member)      \
    {                             \
#member, &(owner)->member \
    }

static const char **place_of(TrainingPlan *plan, const char *key)
{
    PlannedService *service = &plan->services[plan->service_count ? plan->service_count - 1 : 0];
    const struct {
        const char *key, **place;
    } places[] = {PLACE(plan, folder),
                  PLACE(plan, user),
                  PLACE(plan, setup),
                  PLACE(plan, prepare),
                  PLACE(plan, run),
                  PLACE(plan, copies),
                  PLACE(plan, input),
                  PLACE(plan, timeout),
                  PLACE(plan, after_run),
                  PLACE(service, start),
                  PLACE(service, port_variable),
                  PLACE(service, data_variable),
                  PLACE(service, data),
                  PLACE(service, ready_port),
                  PLACE(service, ready_log),
                  PLACE(service, ready_command),
                  PLACE(service, stop_command),
                  PLACE(service, stop_signal),
                  PLACE(service, start_seconds),
                  PLACE(service, stop_seconds),
                  PLACE(service, pause_seconds),
                  PLACE(service, rest_seconds),
                  PLACE(service, measured)};
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (strcmp(places[i].key, key) == 0)
            return places[i].place;
    die("a training plan has no key '%s'", key);
}

TrainingPlan plan_read(int count, char **arguments)
{
    TrainingPlan plan = {0};
    for (int i = 0; i + 1 < count; i += 2) {
        const char *key = arguments[i], *value = *arguments[i + 1] ? arguments[i + 1] : NULL;
        if (strcmp(key, "service") == 0 && plan.service_count < MAX_SERVICES)
            plan.services[plan.service_count++].name = value;
        else if (strcmp(key, "step_variable") == 0)
            list_add(&plan.step_variables, value);
        else
            *place_of(&plan, key) = value;
    }
    if (!plan.folder || !plan.run || !plan.copies || !plan.input || !plan.timeout)
        die("the training plan is not whole");
    return plan;
}
