/* What the store holds. A session is one command; a series is one workload and combination of
 * parameters on one set of builds, and goes on across sessions. */
#pragma once

#include "model/params.h"
#include "model/sample.h"
#include "model/settings.h"
#include "model/timeline.h"

/* The kinds of the note that holds the `remark` of Revisions, with a fork and without. */
#define NOTE_FORK_POINT "fork-point"
#define NOTE_DIVERGED "diverged"
/* The kind of the note that names files which the variants do not read alike. */
#define NOTE_INPUT_DIFFERS "input-differs"

typedef struct {
    const char *name;
    const char *against;
    const char *error; /* NULL unless it failed */
    bool spared;       /* it was not built, since a workload had failed on another */
    const char *compiler, *flags;
    GHashTable *vars;
    const char *source;   /* a digest of it and the patches; or NULL */
    const char *commit;   /* of that source; NULL if unknown */
    bool dirty;           /* it had edits on top of `commit` */
    GHashTable *binaries; /* the code hash of each file of its own that the workloads ran */
    /* A digest of how it was run, and of all else that it loaded. NULL in older files. */
    const char *run_digest;
    /* The fingerprint of each data file of its source or its build that the workloads read, and the
     * set of folders there that they listed. Paths count from the source's root, which is ".", or
     * start with "$PREFIX". Both are empty in older files. */
    GHashTable *data_files, *data_folders;
    double text_bytes; /* NaN without any */
    bool lto;
    int pgo_functions, pgo_executed; /* 0 without PGO */
    int bolt_functions, bolt_executed;
    Strings *trained_on;
} VariantResult;
DEFINE_LIST(VariantResultList, VariantResult)

typedef struct {
    const char *kind, *message;
} Note;
DEFINE_LIST(NoteList, const Note)

/* Whether a report gives the note. Nothing is said of the layouts of installed programs. */
bool note_applies(const Note *note, bool installed);

#define ONE_LAYOUT_MEANING                                                                         \
    "Where the linker happens to put code can be worth a few percent, so a difference that small " \
    "may be luck that another link would not repeat."

typedef struct {
    const char *host, *cpu, *system;
    int cpus;
} Machine;

typedef enum {
    ROUND_MEASURE,
    ROUND_CHECK,  /* a plain round under lockstep */
    ROUND_REPEAT, /* a layout measured again, to tell its luck from noise */
    ROUND_PROBE,
    /* It does without a shortcut that the others take: it is one of a server's long start, or has a
     * suite as its user wrote it. */
    ROUND_LONG,
    ROUND_AS_BUILT, /* on the programs as their own builds linked them */
    ROUND_EXTENDED, /* it keeps a short start under load after the rounds that count */
} RoundKind;
extern const char *const round_kind_names[];

/* How a round is run under lockstep. */
typedef struct {
    double seconds;
    /* All variants share one CPU, and are charged their CPU time and their waits. Otherwise they
     * keep the CPUs that they would have had, and are charged the time of their slices. */
    bool on_one_cpu;
    int pause_slices; /* after each slice, nothing runs for this many times as long */
} Slicing;

/* What getting ready for a round takes. */
typedef enum { CHORE_RELINK, CHORE_START, CHORE_WARMUP, CHORE_RESET, CHORE_COUNT } Chore;
extern const char *const chore_names[];

/* Every variant run once. */
typedef struct {
    int number; /* within its series */
    RoundKind kind;
    Design design;
    int layout;
    int start;      /* of its kept servers, counted within the series; 0 without any */
    double seconds; /* all that it cost */
    double chore_seconds[CHORE_COUNT]; /* parts of that */
    double idle_cpus; /* of the whole machine, on average during its runs; not stored */
    bool killed;      /* a run in it failed as launcher_kills describes */
    bool closes;      /* it is the last of a long start, which came to its proper end */
    bool filtered;    /* its suite was asked for only some of its benchmarks */
    bool in_turn; /* its variants had their long starts one after another, and so met other noise */
    guint first_sample, samples;
} Round;

typedef struct {
    const char *id;
    const char *key; /* equal for series that ask the same question */
    const char *workload;
    Params *params;
    const char *metric, *unit;
    bool higher_is_better;
    MetricSet judged;
    bool simulated;    /* it ran under valgrind, so only its count of instructions means anything */
    bool keeps_state;  /* its runs go on from files that earlier ones have left */
    int long_run_from; /* with so many rounds, it needs a long run to check them; 0 for never */
    Strings *variants;
    Strings *relinked;      /* those of them whose layout changes */
    Strings *unmoved;       /* those whose programs stay in the same physical memory */
    Strings *first_outputs; /* the hash of what each printed when it warmed up */
    uint32_t seed;
    const char *conditions; /* such as pinning, for the report; may be NULL */

    bool stored; /* whether the file defines it yet */

    Design design; /* DESIGN_AUTO until it is chosen */
    const char *design_reason;
    double slice;
    GArray *rounds, *samples; /* samples of a round that was cut short belong to none */
    int next_number;          /* for the next round; never reused, even after a kill */
    int counted;              /* rounds that count toward `rounds` under the present design */
    double seconds;
    int verdicts; /* how often measuring ended, each time on more data, in all series of its key */
    int counted_at_verdict;
    bool sequential; /* whether the data ever decided when to stop */
} Series;
DEFINE_LIST(SeriesList, Series)

typedef struct {
    const char *id; /* NULL in older files */
    const char *version, *started, *study_name, *study_text, *study_digest;
    const char *study_place; /* see store/read.h; NULL in older files */
    const Strings *command;  /* see command_line.h; empty in older files */
    const char *origin;      /* the worker that it came from; NULL for this machine */
    bool installed;          /* its study has no `build`, and so it ran installed programs */
    Machine machine;
    Settings settings;
    VariantResultList *variants;
    SeriesList *series;
    NoteList *notes;
    GHashTable *files;        /* the texts that reports show, by their paths within $STUDY */
    const Timeline *timeline; /* of `bisect` and `history`, which have no series; else NULL */
} Session;
DEFINE_LIST(SessionList, Session)

/* What one worker, or this machine, did in a run. */
typedef struct {
    const char *origin, *host;
    const Session *session; /* NULL if it measured nothing */
    const char *failure;    /* or NULL */
    const char *file;
} HostRun;
DEFINE_LIST(HostRunList, HostRun)

typedef struct {
    Arena *arena;
    SessionList *sessions;
    GHashTable *series; /* the newest of each key */
    const char *store_id;
    HostRunList *host_runs; /* of the last run with --host */
    guint sessions_before_hosts;
    GHashTable *received; /* for the id of each worker's store, its last line that is here */
} Results;

Results *results_new(void);
void results_free(Results *results);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Results, results_free)

Session *results_add_session(Results *results);
/* Random, for a store, a session or a series. */
const char *results_new_id(Results *results);
/* With no rounds, and no name yet. */
Series *series_new(Arena *arena);
/* Call once its key is set: earlier verdicts on the same question count against it. */
void results_add_series(Results *results, Series *series);
/* The newest series with `key`, or NULL. */
Series *results_find_series(const Results *results, const char *key);
/* The HostRuns of the newest run that measured or failed. The results own them. */
HostRunList *results_last_runs(const Results *results);

VariantResult *variant_result_new(Arena *arena, const char *name);
/* The one definition of "the same": equal for variants that loaded the same code, and were run in
 * the same way. NULL for one that ran no code of its own, and so is like no other. */
char *variant_identity(const VariantResult *variant);
bool variants_are_the_same(const VariantResult *variant, const VariantResult *other);
/* Whether `stored` is a measurement of `now`, which may have run fewer workloads. */
bool variant_was_measured(const VariantResult *stored, const VariantResult *now);

/* For a message that is known to be new, of which there may be one for each series. */
void notes_append(Arena *arena, NoteList *notes, const char *kind, const char *message);
/* Adds nothing if `notes` has the same message. */
void notes_add(Arena *arena, NoteList *notes, const char *kind, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

#define ROUND(series, index) (&g_array_index((series)->rounds, Round, index))
#define SAMPLE(series, index) (&g_array_index((series)->samples, Sample, index))

bool series_counts(const Series *series, const Round *round);
/* Whether `round` is a long one that still holds, whatever became of the design. */
bool series_is_long(const Series *series, const Round *round);
/* Whether it has had enough runs to have met a slow one that comes only now and then. No estimate
 * can allow for what has not happened yet, so measuring does not stop before this. */
bool series_has_seen_enough(const Series *series, double budget);
/* Closes a round over the last `round.samples` samples. */
void series_add_round(Series *series, Round round);
void series_set_design(Series *series, Design design, const char *reason, double slice);
void series_note_verdict(Series *series, bool sequential);
/* The sample of the variant at `position` in `round`, or NULL. */
const Sample *series_sample(const Series *series, const Round *round, int position);
