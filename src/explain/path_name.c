#include "explain/path_name.h"

#include "base/text.h"

enum { FEWEST_NAMES = 3, USUAL_LENGTH = 52, LONGEST_NAME = 40 };

/* The position of the first frame that differs. */
static guint find_fork(const FunctionList *stack, const CallNode *other_node)
{
    g_autoptr(FunctionList) other = call_node_stack(other_node);
    guint shared = 0;
    while (shared < MIN(stack->len, other->len) &&
           g_str_equal(AT(stack, shared)->family, AT(other, shared)->family))
        shared++;
    return shared;
}

static char *short_name(const Function *function)
{
    g_autofree char *plain = function_plain_name(function),
                    *name = text_printable(
                        *function->name == '[' || !*plain ? function->name : plain, -1);
    return text_shorten(name, LONGEST_NAME);
}

/* Paths that end in one function are told apart where they fork. */
char *path_describe(const Path *path, const PathList *paths, guint shown)
{
    g_autoptr(FunctionList) stack = call_node_stack(path->node);
    g_autofree bool *forks = g_new0(bool, stack->len + 1);
    for (guint i = 0; i < MIN(shown, paths->len); i++) {
        const CallNode *one = path->node, *other = AT(paths, i)->node;
        if (g_str_equal(one->function->family, other->function->family) &&
            (*one->function->name != '[' || one->caller->function == other->caller->function))
            forks[find_fork(stack, other)] = true;
    }
    g_autoptr(Strings) parts = strings_new();
    size_t length = 0;
    for (guint i = stack->len; i-- > 0;) {
        g_autofree char *name = short_name(AT(stack, i));
        length += strlen(name) + strlen(" > ");
        if (forks[i] || length <= USUAL_LENGTH || i + FEWEST_NAMES >= stack->len)
            list_insert(parts, 0, g_steal_pointer(&name));
        else if (!g_str_equal(AT(parts, 0), "..."))
            list_insert(parts, 0, g_strdup("..."));
    }
    return strings_join(parts, " > ");
}
