/* The validated input. Paths are absolute, and what the user left out is NULL or zero. */
#pragma once

#include "model/params.h"
#include "model/processes.h"
#include "model/settings.h"

enum { MAX_COPIES = 1024 };

/* Beside a packed study, to say where its paths now lead. */
#define PACK_MANIFEST "buildoff-pack.json"
#define PACK_REPOSITORY "commits.git"
#define PACK_DEFAULT_NAME "buildoff-study.tar.gz"

typedef enum { UNSET, YES, NO } Choice;
typedef enum { LTO_UNSET, LTO_FULL, LTO_OFF, LTO_THIN } Lto;

/* What to build. */
typedef struct {
    const char *flags, *ldflags, *cc, *cxx, *ref;
    Lto lto;
    Strings *pgo, *bolt; /* the names of the workloads to train on; empty for none */
    Strings *patches;
    GHashTable *env;
    GHashTable *vars; /* the RunSpec's table, which only training sees */
} BuildSpec;

/* How to run it. */
typedef struct {
    GHashTable *env;  /* the study's `env` reaches both the build and the runs */
    GHashTable *vars; /* for the workloads alone; the values are literal, as a parameter's are */
    Strings *preload;
    ProcessSpecList *processes; /* for `buildoff time`, whose variants are commands; else NULL */
    bool through_shell;         /* even if its `run` needs none */
} RunSpec;

typedef struct {
    const char *name, *against;
    BuildSpec build;
    RunSpec run;
} Variant;
DEFINE_LIST(VariantList, const Variant)

typedef enum { BY_TIME, BY_MATCH, BY_OPERATIONS, BY_TOOL } MetricKind;

typedef struct {
    MetricKind kind;
    const char *name, *unit, *match, *operations;
    const char *tool; /* its reader's name */
    bool match_has_cases;
    Choice higher_is_better;
} Metric;
DEFINE_LIST(MetricList, const Metric)

/* Whether the run prints it, where otherwise buildoff times the run. */
bool metric_is_printed(const Metric *metric);

/* When $DATA is put back as the setup left it. */
typedef enum { RESET_NEVER, RESET_AT_START, RESET_AT_RUN } Reset;
extern const char *const reset_names[];

typedef struct {
    const char *name;
    ProcessSpecList *processes; /* empty for `buildoff time` */
    ProcessSpecList *services;  /* those of them that are */
    Reset reset;
    bool reset_is_stated;
    const char *copies, *expect, *reject, *user, *input;
    SweepList *sweeps;
    Strings *setup_params; /* the only ones that the setup and the services get; NULL for all */
    Metric metric;
    Strings *judge; /* names; empty for the metric above */
    Choice same_output, measure;
    double timeout;
    const char *definition; /* a digest of all the above but `measure` and `judge` */
} Workload;
DEFINE_LIST(WorkloadList, const Workload)

/* The workload's, or those of a variant that is a command. */
const ProcessSpecList *workload_processes(const Workload *workload, const RunSpec *spec);
/* Whether some service is measured. If none is, the client is what the variants are compared on. */
bool workload_has_server(const Workload *workload);
/* The time that a run may take before one has been seen, in seconds. */
double workload_first_timeout(const Workload *workload);
#define FIRST_TIMEOUT_SECONDS 1800.0
/* Counting for a profile makes a program slower, above all one with threads. */
#define INSTRUMENTED_SLOWDOWN 20
typedef struct {
    double start, stop; /* in seconds */
} ServiceLimits;
ServiceLimits service_limits(const Workload *workload, const ProcessSpec *service);
/* The most that a service is left alone for once its port is open, in case it cannot answer yet. */
#define LONGEST_PAUSE_SECONDS 1.5
/* Whether some service stays up from one run to the next. */
bool workload_keeps_services(const Workload *workload);

/* One workload with one combination of parameters. */
typedef struct {
    const Workload *workload;
    Params *params;
    const char *label; /* the two, for people */
} Cell;
DEFINE_LIST(CellList, const Cell)

/* The `tune:` section. The first three hold flags and names of choices. */
typedef struct {
    Strings *add, *fix, *forbid;
    Strings *hold_out;
    double max_loss; /* on each of those, as a fraction */
} TuneSpec;

typedef struct {
    Arena *arena;
    const char *path, *folder, *text; /* only `folder` without a study file */
    const char *source, *configure, *build, *check, *cc, *cxx;
    Strings *keep; /* patterns of object code in the source that is input, not a stale product */
    VariantList *variants;
    WorkloadList *workloads;
    Settings settings;
    TuneSpec tune;
    const char *digest;        /* of all that it asks, without `source`, `measure` and `tune` */
    GHashTable *written_paths; /* where each path in its text leads */
    /* The rest is for a pack, which has no repository. */
    bool packed;
    GHashTable *revisions;   /* the folder that stands for each `ref` */
    GHashTable *commits;     /* the hash of each `ref`, and of "" for the source itself */
    const char *tags;        /* see source_tags */
    Strings *untracked_kept; /* see source_untracked_kept */
    bool dirty;              /* of the source itself */
    const char *repository;  /* for a range of commits, as git_pack_trees makes it; or NULL */
    GHashTable *trees;
} Study;

/* What `compare`, `bisect` and `history` put in place of a study's variants. */
typedef struct {
    const char *like;   /* the variant to build them as; NULL for the first */
    Strings *refs;      /* one or two, as they were typed; NULL but for `compare` */
    bool wants_fork;    /* they were typed as A...B */
    const char *fork;   /* the commit that is built in place of the first; or NULL */
    const char *remark; /* a clause for the headline, on how they are related; or NULL */
} Revisions;

#define WORKING_TREE "working-tree"

Study *study_new(void);
void study_free(Study *study);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Study, study_free)

Variant *study_add_variant(Study *study, const char *name);
/* Makes it a variant that is a command, as those of `buildoff time` are. The steps may be NULL. */
void variant_set_commands(const Study *study, Variant *variant, const char *setup,
                          const char *prepare, const char *run);
Workload *study_add_workload(Study *study, const char *name);
/* `arena` owns the result. */
CellList *workload_cells(Arena *arena, const Workload *workload);
/* A copy of `original` under another name, whose lists are its own. It is not added to the study.
 */
Variant *study_derive_variant(const Study *study, const Variant *original, const char *name);
/* The same at the revision `ref`, or for NULL with the source as it is now. */
Variant *study_derive_revision(const Study *study, const Variant *original, const char *name,
                               const char *ref);
/* Replaces the variants with two like `original`. If there is one revision, the second is the
 * source as it is now. */
void study_compare_revisions(Study *study, const Variant *original, const Revisions *revisions);
/* Whether they differ only in `name` and `against`. */
bool variants_are_alike(const Variant *variant, const Variant *other);
bool build_is_trained(const BuildSpec *spec);
bool build_trains_on(const BuildSpec *spec, const Workload *workload);
/* Equal for equal ways to run. */
char *run_spec_digest(const RunSpec *spec);
/* The variant whose build `variant` runs: an earlier one that differs only in how it is run, or
 * else itself. A variant that repeats another in every key is built apart, since that asks what
 * building and training again would change. */
const Variant *study_build_owner(const Study *study, const Variant *variant);
