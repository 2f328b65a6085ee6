/* One line a stack, with its cost in each build, as tools for differential flame graphs read it. */
#include "report/formats/renderers.h"

#include "base/text.h"
#include "explain/call_tree.h"

#include <math.h>

/* So that rounding loses nothing that could be drawn. */
#define LEAST_TOTAL 1e6

static void append_branch(const CallNode *node, Activity activity, double scale, GString *stack,
                          GString *out)
{
    size_t length = stack->len;
    if (node->function) {
        g_autofree char *name = text_printable(node->function->name, -1);
        g_string_append_printf(stack, "%s%s", length ? ";" : "", g_strdelimit(name, ";\n", ':'));
    }
    double before = round(scale * node->own_cost[BEFORE]),
           after = round(scale * node->own_cost[AFTER]);
    if (before > 0 || after > 0) {
        g_string_append(out, stack->str);
        if (activity_is_waiting(activity))
            g_string_append_printf(out, ";[waiting: %s]", activity_names[activity]);
        g_string_append_printf(out, " %.0f %.0f\n", before, after);
    }
    EACH (const CallNode, callee, node->callees)
        append_branch(callee, activity, scale, stack, out);
    g_string_truncate(stack, length);
}

void render_folded(const Report *report, GString *out)
{
    CallNode *const *roots = report->calls->roots;
    double total = 0, scale = 1;
    for (int activity = 0; activity < ACTIVITIES; activity++)
        total += roots[activity]->cost[BEFORE];
    while (total > 0 && scale * total < LEAST_TOTAL)
        scale *= 1000;
    g_autoptr(GString) stack = g_string_new(NULL);
    for (int activity = 0; activity < ACTIVITIES; activity++)
        append_branch(roots[activity], (Activity)activity, scale, stack, out);
}
