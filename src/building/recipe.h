/* A variant with everything resolved. */
#pragma once

#include "building/inputs.h"
#include "building/source.h"
#include "building/work_folder.h"
#include "helper/protocol.h"
#include "toolchain/toolchain.h"

/* What the recipes of one study share. It owns them. */
typedef struct {
    Arena *arena;
    const Study *study;
    const char *work;
    const char *builds, *plain_builds; /* see plain_path.h */
    const char *source_folder;         /* where snapshots go */
    Strings *excluded;                 /* absolute paths that are no part of the source */
    GHashTable *sources, *toolchains;
    const char *baseline_folder; /* of the study's first variant, whose recipe must come first */
    /* Other builds know the baseline by this link, so that its folder is no part of their keys.
     * They depend only on the files that they read there. */
    const char *baseline_link;
    const char *alias; /* of the copy that is being built, in what comes from the compile cache */
    GHashTable *environment; /* what every step starts from */
    const char *tags;        /* for git/stand_in.h; NULL where the source is not in git */
} Project;

/* In a study with no `build`, a recipe has no `source` and no `toolchain`, and its folder holds
 * only the workloads' $DATA and logs. */
typedef struct {
    const Project *project;
    const char *name; /* of the variant that it was made for */
    const BuildSpec *spec;
    const Source *source;
    const Toolchain *toolchain;
    bool compiler_chosen; /* by the study, and so overriding whichever the build names */
    const Inputs *given;  /* all that is known to matter before it is built */
    const char *key;      /* of that */
    /* Edits of the source or the patches leave these as they are. A build holds its own path, and
     * at a new one, less of the earlier work would apply. */
    const char *folder_name, *folder, *plain_folder;
    GHashTable *environment; /* for its build, which adds the shim */
    Strings *flags, *ldflags;
} Recipe;

/* `output` is a report that will be written, or NULL. */
Project *project_new(const Study *study, const char *work, const char *output);
void project_free(Project *project);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Project, project_free)
/* Removes its snapshot. A later recipe takes it again. */
bool project_drop_source(Project *project, const Source *source, GError **error);

const Recipe *recipe_make(Project *project, const Variant *variant, GError **error);

/* What the workloads of a variant start from: the build's variables, and then its `vars`. */
GHashTable *recipe_run_environment(const Recipe *recipe, const RunSpec *spec, GError **error);
/* Where they start: the private copy, or with no `build` the study's own folder. */
char *recipe_start_folder(const Recipe *recipe);
Places recipe_places(const Recipe *recipe);
/* Adds what a step of the build was seen to use: files, and the tags if it asked git. */
void recipe_add_seen(const Recipe *recipe, const Trace *trace, Inputs *seen);
/* A clause on what has changed among those; or NULL. */
char *recipe_check_seen(const Recipe *recipe, const Inputs *seen);
/* Whether the step read the repository of its copy, which describes all of the source. */
bool recipe_read_repository(const Recipe *recipe, const Trace *trace);

#define INPUT_SOURCE "the source"
#define INPUT_PATCHES "a patch"

/* A path in the recipe's folder. */
char *recipe_path(const Recipe *recipe, const char *name);
/* The same with no odd character, for the commands of a build. */
char *recipe_plain_path(const Recipe *recipe, const char *name);
/* Where `path` lies in the private copy or in the user's source folder; or NULL. An object in a
 * folder that the source links to is the project's too, and an archive there may be another's. */
const char *recipe_project_path(const Recipe *recipe, const char *path);
/* All that sets it apart, as in "-O3, LTO, fix.patch". */
char *recipe_describe(const Recipe *recipe, const RunSpec *run);
/* Of its source and patches alone, and so equal on another machine. */
char *recipe_source_digest(const Recipe *recipe);
