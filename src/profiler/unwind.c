#include "profiler/unwind.h"

#include "base/files.h"

#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <stdlib.h>

enum { MOST_FRAMES = 512, NAMED_FRAMES = 3, ENTRY_CODE_BYTES = 64 };

typedef struct {
    Mapping mapping;
    uint64_t bias; /* what loading added to the file's addresses */
    bool is_elf;
} Region;

typedef struct {
    GArray *regions;
    Dwfl *dwfl; /* made when it is needed */
} Space;

struct Unwinder {
    GHashTable *spaces;       /* by pid */
    const Snapshot *snapshot; /* that is being walked */
};

#if defined(__x86_64__) || defined(__i386__)
enum { PERF_SP = 7, PERF_PC = 8 };
#elif defined(__aarch64__)
enum { PERF_SP = 31, PERF_PC = 32 };
#else
enum { PERF_SP = -1, PERF_PC = -1 };
#endif

/* DWARF's number for the register that perf calls `number`, or -1. */
static int dwarf_register(int number, bool is_32_bits)
{
#if defined(__x86_64__) || defined(__i386__)
    static const int wide[] = {0,  3,  2,  1,  4, 5, 6,  7,  16, -1, -1, -1,
                               -1, -1, -1, -1, 8, 9, 10, 11, 12, 13, 14, 15},
                     narrow[] = {0, 3, 1, 2, 6, 7, 5, 4, 8};
    return is_32_bits ? (number < (int)G_N_ELEMENTS(narrow) ? narrow[number] : -1)
                      : (number < (int)G_N_ELEMENTS(wide) ? wide[number] : -1);
#else
    return is_32_bits || number > PERF_SP ? -1 : number;
#endif
}

void snapshot_set_register(Snapshot *snapshot, int number, uint64_t value)
{
    int own = dwarf_register(number, snapshot->is_32_bits);
    snapshot->sp = number == PERF_SP ? value : snapshot->sp;
    snapshot->pc = number == PERF_PC ? value : snapshot->pc;
    if (own >= 0) {
        snapshot->registers[own] = value;
        snapshot->known |= UINT32_C(1) << own;
    }
}

static void space_free(void *thing)
{
    Space *space = thing;
    dwfl_end(space->dwfl);
    g_array_unref(space->regions);
    g_free(space);
}

Unwinder *unwinder_new(void)
{
    Unwinder *unwinder = g_new0(Unwinder, 1);
    unwinder->spaces = g_hash_table_new_full(NULL, NULL, NULL, space_free);
    elf_version(EV_CURRENT);
    return unwinder;
}

void unwinder_free(Unwinder *unwinder)
{
    g_hash_table_unref(unwinder->spaces);
    g_free(unwinder);
}

static Space *space_of(Unwinder *unwinder, int pid)
{
    Space *space = g_hash_table_lookup(unwinder->spaces, GINT_TO_POINTER(pid));
    if (!space) {
        space = g_new0(Space, 1);
        space->regions = g_array_new(false, false, sizeof(Region));
        g_hash_table_insert(unwinder->spaces, GINT_TO_POINTER(pid), space);
    }
    return space;
}

void unwinder_begin_process(Unwinder *unwinder, int pid, int parent)
{
    g_hash_table_remove(unwinder->spaces, GINT_TO_POINTER(pid));
    const GArray *inherited = space_of(unwinder, parent)->regions;
    g_array_append_vals(space_of(unwinder, pid)->regions, inherited->data, inherited->len);
}

/* Its other threads may go on, so only its open files go. */
void unwinder_end_process(Unwinder *unwinder, int pid)
{
    g_clear_pointer(&space_of(unwinder, pid)->dwfl, dwfl_end);
}

static Region region_of(Mapping mapping)
{
    Region region = {mapping, 0, false};
    g_auto(Descriptor) fd = is_file(mapping.path) ? open(mapping.path, O_RDONLY | O_CLOEXEC) : -1;
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    GElf_Phdr segment;
    for (int i = 0; !region.is_elf && gelf_getphdr(elf, i, &segment); i++) {
        region.is_elf = segment.p_type == PT_LOAD && segment.p_flags & PF_X &&
                        mapping.offset < segment.p_offset + segment.p_filesz;
        region.bias = mapping.start - mapping.offset + segment.p_offset - segment.p_vaddr;
    }
    elf_end(elf);
    region.mapping.path =
        g_intern_string(region.is_elf || *mapping.path == '[' ? mapping.path : UNKNOWN_OBJECT);
    return region;
}

void unwinder_add_mapping(Unwinder *unwinder, int pid, Mapping mapping)
{
    GArray *regions = space_of(unwinder, pid)->regions;
    for (guint i = regions->len; i-- > 0;) {
        const Mapping *old = &g_array_index(regions, Region, i).mapping;
        if (old->start < mapping.start + mapping.size && mapping.start < old->start + old->size)
            g_array_remove_index(regions, i);
    }
    Region region = region_of(mapping);
    g_array_append_val(regions, region);
    g_clear_pointer(&space_of(unwinder, pid)->dwfl, dwfl_end);
}

static pid_t only_thread(Dwfl *dwfl, void *unwinder, void **thread)
{
    bool first = !*thread;
    *thread = unwinder;
    return first;
}

static bool read_stack(Dwfl *dwfl, Dwarf_Addr address, Dwarf_Word *word, void *unwinder)
{
    const Snapshot *snapshot = ((const Unwinder *)unwinder)->snapshot;
    size_t size = snapshot->is_32_bits ? sizeof(uint32_t) : sizeof(uint64_t);
    if (snapshot->stack_size < size || address - snapshot->sp > snapshot->stack_size - size)
        return false;
    *word = 0;
    memcpy(word, snapshot->stack + (address - snapshot->sp), size);
    return true;
}

static bool set_registers(Dwfl_Thread *thread, void *unwinder)
{
    const Snapshot *snapshot = ((const Unwinder *)unwinder)->snapshot;
    for (int i = 0; i < MOST_REGISTERS; i++)
        if (snapshot->known >> i & 1)
            dwfl_thread_state_registers(thread, i, 1, &snapshot->registers[i]);
    int sp = dwarf_register(PERF_SP, snapshot->is_32_bits);
    dwfl_thread_state_register_pc(thread, snapshot->pc);
    return sp >= 0 && dwfl_thread_state_registers(thread, sp, 1, &snapshot->sp);
}

/* The standard search may ask a server on the network. */
static int no_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                         const char *file, const char *link, GElf_Word checksum, char **found)
{
    return -1;
}

static Dwfl *open_space(Unwinder *unwinder, const Space *space)
{
    static const Dwfl_Callbacks files = {.find_debuginfo = no_debug_file};
    static const Dwfl_Thread_Callbacks threads = {.next_thread = only_thread,
                                                  .memory_read = read_stack,
                                                  .set_initial_registers = set_registers};
    Dwfl *dwfl = dwfl_begin(&files);
    for (guint i = 0; i < space->regions->len; i++) {
        const Region *region = &g_array_index(space->regions, Region, i);
        if (region->is_elf)
            dwfl_report_elf(dwfl, region->mapping.path, region->mapping.path, -1, region->bias,
                            true);
    }
    dwfl_report_end(dwfl, NULL, NULL);
    dwfl_attach_state(dwfl, NULL, 1, &threads, unwinder);
    return dwfl;
}

typedef struct {
    const Space *space;
    GArray *frames;
    GString *names;
    uint64_t last; /* the address in the outermost frame so far */
} Walk;

/* Past the first frame, an address with no code shows that the walk has gone astray. */
static bool add_frame(Walk *walk, uint64_t address)
{
    Place place = {g_intern_static_string(UNKNOWN_OBJECT), 0};
    bool mapped = false;
    for (guint i = 0; !mapped && i < walk->space->regions->len; i++) {
        const Region *region = &g_array_index(walk->space->regions, Region, i);
        if ((mapped = address - region->mapping.start < region->mapping.size))
            place = (Place){region->mapping.path, region->is_elf ? address - region->bias : 0};
    }
    if (!mapped && walk->frames->len)
        return false;
    const char *name =
        walk->names && walk->frames->len < NAMED_FRAMES
            ? dwfl_module_addrname(dwfl_addrmodule(walk->space->dwfl, address), address)
            : NULL;
    if (name)
        g_string_append_printf(walk->names, "%s ", name);
    g_array_append_val(walk->frames, place);
    walk->last = address;
    return walk->frames->len < MOST_FRAMES;
}

/* A return address lies behind its call, and so perhaps in another function. */
static int visit_frame(Dwfl_Frame *frame, void *walk)
{
    Dwarf_Addr pc = 0;
    bool running = false;
    return dwfl_frame_pc(frame, &pc, &running) && add_frame(walk, pc - !running) ? DWARF_CB_OK
                                                                                 : DWARF_CB_ABORT;
}

/* libdw also stops without an error where the copy of the stack ends. The true end is marked by a
 * return address that is undefined, except in the entry code of the dynamic loader. */
static bool is_outermost(Dwfl *dwfl, uint64_t address)
{
    Dwfl_Module *module = dwfl_addrmodule(dwfl, address);
    Dwarf_Addr bias = 0;
    GElf_Ehdr header;
    if (gelf_getehdr(dwfl_module_getelf(module, &bias), &header) &&
        address - bias - header.e_entry < ENTRY_CODE_BYTES)
        return true;
    Dwarf_CFI *table = dwfl_module_eh_cfi(module, &bias);
    Dwarf_Frame *frame = NULL;
    Dwarf_Op room[3], *rule = NULL;
    size_t length = 0;
    bool undefined = dwarf_cfi_addrframe(table, address - bias, &frame) == 0 &&
                     dwarf_frame_register(frame, dwarf_frame_info(frame, NULL, NULL, NULL), room,
                                          &rule, &length) == 0 &&
                     !length && rule == room;
    free(frame);
    return undefined;
}

bool unwinder_walk(Unwinder *unwinder, int pid, const Snapshot *snapshot, GArray *frames,
                   GString *names)
{
    Space *space = space_of(unwinder, pid);
    Walk walk = {space, frames, names, 0};
    if (!snapshot->pc)
        return true;
    unwinder->snapshot = snapshot;
    space->dwfl = space->dwfl ? space->dwfl : open_space(unwinder, space);
    dwfl_getthread_frames(space->dwfl, 1, visit_frame, &walk);
    if (!frames->len)
        add_frame(&walk, snapshot->pc);
    return is_outermost(space->dwfl, walk.last);
}
