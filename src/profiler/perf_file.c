/* The records are the kernel's, as perf_event_open(2) describes them. Only the header is perf's. */
#include "profiler/perf_file.h"

#include <linux/perf_event.h>
#include <sys/mman.h>

typedef struct {
    uint64_t offset, size;
} Extent;

typedef struct {
    char magic[8];
    uint64_t size, source_size;
    Extent sources, records;
} Header;

/* Reading past its end gives nothing, so that a damaged file is harmless. */
typedef struct {
    const char *at;
    size_t left;
} Cursor;

/* One of the events that perf was asked for. */
typedef struct perf_event_attr Source;

typedef struct {
    GArray *sources;
    GHashTable *by_id; /* the position of a Source */
} Sources;

typedef struct {
    double time;
    const char *record;
} Entry;

static Cursor take(Cursor *cursor, uint64_t size)
{
    Cursor part = {cursor->at, size <= cursor->left ? size : 0};
    *cursor = (Cursor){cursor->at + part.left, size <= cursor->left ? cursor->left - size : 0};
    return part;
}

static void take_into(Cursor *cursor, void *target, size_t size)
{
    Cursor part = take(cursor, size);
    if (part.left)
        memcpy(target, part.at, size);
}

static uint64_t take_word(Cursor *cursor)
{
    uint64_t word = 0;
    take_into(cursor, &word, sizeof word);
    return word;
}

static int take_int(Cursor *cursor)
{
    int number = 0;
    take_into(cursor, &number, sizeof number);
    return number;
}

static Cursor extent_of(Cursor file, Extent extent)
{
    take(&file, extent.offset);
    return take(&file, extent.size);
}

static size_t bytes_for(uint64_t fields)
{
    return sizeof(uint64_t) * (size_t)__builtin_popcountll(fields);
}

/* perf sees to it that the id is at the same place for all sources. */
static const Source *source_of(const Sources *known, Cursor body, bool is_sample)
{
    uint64_t fields = g_array_index(known->sources, Source, 0).sample_type;
    bool outermost = fields & PERF_SAMPLE_IDENTIFIER;
    size_t before = bytes_for(
               fields & (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR)),
           after = bytes_for(fields & (PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU));
    take(&body, is_sample ? (outermost ? 0 : before)
                          : body.left - sizeof(uint64_t) - (outermost ? 0 : after));
    void *position = g_hash_table_lookup(known->by_id, GSIZE_TO_POINTER(take_word(&body)));
    return &g_array_index(known->sources, Source, GPOINTER_TO_UINT(position));
}

#define ORIGIN_FIELDS \
    (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU)

static void take_origin(Cursor *body, uint64_t fields, PerfEvent *event)
{
    event->pid = take_int(body);
    event->tid = take_int(body);
    event->time = (double)take_word(body) / 1e9;
    take(body, bytes_for(fields & (PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID)));
    Cursor cpu = take(body, bytes_for(fields & PERF_SAMPLE_CPU));
    event->cpu = take_int(&cpu);
}

static void take_snapshot(Cursor *body, uint64_t registers, Snapshot *snapshot)
{
    uint64_t abi = take_word(body);
    snapshot->is_32_bits = abi == PERF_SAMPLE_REGS_ABI_32;
    for (int number = 0; abi != PERF_SAMPLE_REGS_ABI_NONE && number < 64; number++)
        if (registers >> number & 1)
            snapshot_set_register(snapshot, number, take_word(body));
    Cursor stack = take(body, take_word(body));
    uint64_t filled = take_word(body);
    snapshot->stack = stack.at;
    snapshot->stack_size = MIN(stack.left, filled);
}

static void take_sample(Cursor body, const Source *source, PerfEvent *event)
{
    uint64_t fields = source->sample_type;
    event->kind = source->config == PERF_COUNT_SW_CPU_CLOCK ? EVENT_TICK : EVENT_WAIT_STACK;
    take(&body, bytes_for(fields & PERF_SAMPLE_IDENTIFIER));
    uint64_t address = take_word(&body);
    event->snapshot.pc = event->in_kernel ? 0 : address;
    take_origin(&body, fields, event);
    take(&body, bytes_for(fields & PERF_SAMPLE_PERIOD));
    Cursor chain = take(&body, sizeof(uint64_t) * take_word(&body));
    event->kernel_frames = (const void *)chain.at;
    event->kernel_depth = chain.left / sizeof(uint64_t);
    take_snapshot(&body, source->sample_regs_user, &event->snapshot);
}

static void take_mapping(Cursor body, PerfEvent *event)
{
    enum { FILE_IDENTITY_BYTES = 24 };
    event->pid = take_int(&body);
    event->tid = take_int(&body);
    event->mapping.start = take_word(&body);
    event->mapping.size = take_word(&body);
    event->mapping.offset = take_word(&body);
    take(&body, FILE_IDENTITY_BYTES);
    int rights = take_int(&body);
    take_int(&body);
    event->mapping.path = body.at;
    event->kind = rights & PROT_EXEC && memchr(body.at, 0, body.left) ? EVENT_MAPPING : EVENT_OTHER;
}

static void take_other(struct perf_event_header head, Cursor body, PerfEvent *event)
{
    if (head.type == PERF_RECORD_MMAP2) {
        take_mapping(body, event);
    } else if (head.type == PERF_RECORD_SWITCH) {
        event->kind = !(head.misc & PERF_RECORD_MISC_SWITCH_OUT)        ? EVENT_RESUMED
                      : head.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? EVENT_PREEMPTED
                                                                        : EVENT_BLOCKED;
    } else if (head.type == PERF_RECORD_FORK || head.type == PERF_RECORD_EXIT) {
        /* perf makes up a fork, with no time, for each thread that was there before. */
        event->kind = head.type == PERF_RECORD_EXIT ? EVENT_EXIT
                      : event->time > 0             ? EVENT_FORK
                                                    : EVENT_OTHER;
        event->pid = take_int(&body);
        event->parent = take_int(&body);
        event->tid = take_int(&body);
    } else if (head.type == PERF_RECORD_COMM && head.misc & PERF_RECORD_MISC_COMM_EXEC) {
        event->kind = EVENT_EXEC;
    } else if (head.type == PERF_RECORD_LOST) {
        take_word(&body);
        event->kind = EVENT_LOST;
        event->lost = take_word(&body);
    }
}

/* False at the end. */
static bool take_event(Cursor *records, const Sources *known, PerfEvent *event)
{
    struct perf_event_header head = {0};
    take_into(records, &head, sizeof head);
    if (head.size < sizeof head || head.size - sizeof head > records->left)
        return false;
    Cursor body = take(records, head.size - sizeof head), trailer = body;
    *event = (PerfEvent){.in_kernel =
                             (head.misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER};
    if (head.type >= PERF_RECORD_MAX || head.size % sizeof(uint64_t))
        return true;
    const Source *source = source_of(known, body, head.type == PERF_RECORD_SAMPLE);
    if (head.type == PERF_RECORD_SAMPLE) {
        take_sample(body, source, event);
        return true;
    }
    uint64_t fields = source->sample_type & (ORIGIN_FIELDS | PERF_SAMPLE_IDENTIFIER);
    take(&trailer, body.left - bytes_for(fields));
    take_origin(&trailer, fields, event);
    take_other(head, body, event);
    return true;
}

static void take_sources(Cursor file, const Header *header, const Sources *known)
{
    for (Cursor all = extent_of(file, header->sources);
         header->source_size > sizeof(Extent) && all.left >= header->source_size;) {
        Cursor settings = take(&all, header->source_size - sizeof(Extent));
        Source source = {0};
        Extent ids = {0};
        take_into(&settings, &source, MIN(settings.left, sizeof source));
        take_into(&all, &ids, sizeof ids);
        for (Cursor id = extent_of(file, ids); id.left;)
            g_hash_table_insert(known->by_id, GSIZE_TO_POINTER(take_word(&id)),
                                GUINT_TO_POINTER(known->sources->len));
        g_array_append_val(known->sources, source);
    }
}

static int by_time(const void *a, const void *b)
{
    const Entry *left = a, *right = b;
    return (left->time > right->time) - (left->time < right->time);
}

bool perf_file_read(const char *path, PerfEventReader read, void *data, GError **error)
{
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(path, false, error);
    if (!mapped)
        return false;
    const Cursor file = {g_mapped_file_get_contents(mapped), g_mapped_file_get_length(mapped)};
    g_autoptr(GArray) sources = g_array_new(false, false, sizeof(Source)),
                      entries = g_array_new(false, false, sizeof(Entry));
    g_autoptr(GHashTable) by_id = g_hash_table_new(NULL, NULL);
    const Sources known = {sources, by_id};
    Header header = {0};
    if (file.left >= sizeof header && memcmp(file.at, "PERFILE2", sizeof header.magic) == 0) {
        memcpy(&header, file.at, sizeof header);
        take_sources(file, &header, &known);
    }
    if (!sources->len || !extent_of(file, header.records).left)
        return fail(error, "%s is no complete recording of perf; is the disk full?", path);
    const Cursor records = extent_of(file, header.records);
    PerfEvent event;
    for (Cursor rest = records, start = rest; take_event(&rest, &known, &event); start = rest)
        if (event.kind != EVENT_OTHER)
            g_array_append_vals(entries, &(Entry){event.time, start.at}, 1);
    /* Each CPU has a buffer of its own. */
    g_array_sort(entries, by_time);
    for (guint i = 0; i < entries->len; i++) {
        Cursor rest = records;
        take(&rest, (size_t)(g_array_index(entries, Entry, i).record - records.at));
        if (take_event(&rest, &known, &event))
            read(&event, data);
    }
    return true;
}
