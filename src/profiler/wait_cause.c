#include "profiler/wait_cause.h"

#include "base/files.h"
#include "base/text.h"

#include <linux/perf_event.h>

#define POLLING "ep_poll|epoll|sys_poll|do_select|poll_schedule"

/* The first that matches holds. */
static const struct {
    const char *in_kernel, *outside;
    Activity activity;
    WaitKind kind;
} rules[] = {
    {"", "mutex_(timed|clock)?lock|rwlock_\\w*lock|lll_lock", FOR_LOCK, WAIT_HOLDS_UP},
    {"", "(cond|sem|barrier)_(timed|clock)?wait", FOR_LOCK, WAIT_MAY_IDLE},
    {"futex", "", FOR_LOCK, WAIT_MAY_JOIN},
    {"flock|fcntl_setlk|locks_lock", "", FOR_LOCK, WAIT_HOLDS_UP},
    {"semtimedop", "", FOR_LOCK, WAIT_MAY_IDLE},
    {"nanosleep", "", FOR_SLEEP, WAIT_MAY_IDLE},
    {POLLING, "sleep", FOR_SLEEP, WAIT_MAY_IDLE},
    {"kernel_clone", "", FOR_UNKNOWN, WAIT_IDLE}, /* vfork */
    {"\\bdo_wait\\b|kernel_wait|sigsuspend|sys_pause|sigtimedwait", "", FOR_UNKNOWN,
     WAIT_FOR_OTHERS},
    {"accept", "", FOR_UNKNOWN, WAIT_FOR_OTHERS},
    {"io_schedule|folio_wait|wait_on_(page|buffer)|fsync|jbd2|xlog_|balance_dirty|submit_bio|"
     "rq_qos|getevents|fuse_|nfs_",
     "", FOR_DISK, WAIT_HOLDS_UP},
    {"mutex_lock|rwsem|lock_sock", "", FOR_LOCK, WAIT_HOLDS_UP},
    {"pipe_|fifo_", "", FOR_PIPE, WAIT_MAY_JOIN},
    {POLLING "|sock_|\\bsk_|tcp_|unix_|inet_|skb_|wait_woken", "", FOR_NETWORK, WAIT_MAY_IDLE},
    {"", "", FOR_UNKNOWN, WAIT_MAY_JOIN},
};

void wait_cause_find(const char *in_kernel, const char *outside, Stack *stack)
{
    /* A server has few places to wait at, and waits there very often. */
    static GHashTable *known;
    known = known ? known : g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    char *key = g_strconcat(in_kernel, "\n", outside, NULL);
    size_t rule = GPOINTER_TO_SIZE(g_hash_table_lookup(known, key));
    while (!g_hash_table_contains(known, key) &&
           !(regex_matches(rules[rule].in_kernel, in_kernel) &&
             regex_matches(rules[rule].outside, outside)))
        rule++;
    g_hash_table_insert(known, key, GSIZE_TO_POINTER(rule));
    stack->activity = rules[rule].activity;
    stack->kind = rules[rule].kind;
}

typedef struct {
    uint64_t address;
    const char *name;
} KernelSymbol;

static int by_address(const void *a, const void *b)
{
    const KernelSymbol *left = a, *right = b;
    return (left->address > right->address) - (left->address < right->address);
}

/* Lines are as "ffffffff81000000 T name", with 0 for an address that is hidden. */
static GArray *read_kernel_symbols(void)
{
    GArray *symbols = g_array_new(false, false, sizeof(KernelSymbol));
    static GString *text; /* it holds the names */
    text = file_read("/proc/kallsyms", G_MAXSSIZE, NULL);
    for (char *rest = text ? text->str : NULL; rest;) {
        char *line = strsep(&rest, "\n");
        KernelSymbol symbol = {g_ascii_strtoull(line, &line, 16), NULL};
        if (!symbol.address || g_ascii_strncasecmp(line, " t ", 3) != 0)
            continue;
        symbol.name = line + 3;
        g_array_append_val(symbols, symbol);
    }
    g_array_sort(symbols, by_address);
    return symbols;
}

void kernel_names(const uint64_t *addresses, size_t count, GString *names)
{
    static GArray *symbols;
    symbols = symbols ? symbols : read_kernel_symbols();
    for (size_t i = 0; i < count; i++) {
        guint first = 0, end = addresses[i] < (uint64_t)PERF_CONTEXT_MAX ? symbols->len : 0;
        while (first < end) {
            guint middle = first + (end - first) / 2;
            if (g_array_index(symbols, KernelSymbol, middle).address < addresses[i])
                first = middle + 1;
            else
                end = middle;
        }
        if (first)
            g_string_append_printf(names, "%s ",
                                   g_array_index(symbols, KernelSymbol, first - 1).name);
    }
}
