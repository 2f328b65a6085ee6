/* A snapshot of the source in the work folder, so that edits during a run change nothing. */
#pragma once

#include "building/listing.h"

typedef struct {
    char *hash;
    char *folder; /* the marked one that holds it */
    char *snapshot;
    char *commit; /* NULL outside git */
    bool dirty;   /* it has edits on top of that */
    Listing listing;
    Strings *empty_submodules;
    Strings *linked; /* the folders outside it that its links lead to, and that are not copied */
} Source;

/* The study's source at `ref`, or as it is now for NULL. `excluded` holds absolute paths. */
Source *source_take(const Study *study, const char *sources, const char *ref,
                    const Strings *excluded, GError **error);
/* Fills the empty folder `target` with the source at `ref`, and with the untracked files under
 * `keep`. `empty`, which may be NULL, gets the submodules that were never fetched. */
bool source_check_out(const Study *study, const char *ref, const Strings *excluded,
                      const char *target, Strings *empty, GError **error);
/* The files under `keep` that no revision can be expected to have. */
Strings *source_untracked_kept(const Study *study, const Strings *excluded, GError **error);
/* For git/stand_in.h, of a baseline at `commit`. NULL if that is. */
char *source_tags(const Study *study, const char *commit);
/* As in Source. */
char *source_commit(const Study *study, const char *ref, const Strings *excluded, bool *dirty);
void source_free(Source *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_free)

/* Replaces `target` with a copy, and applies `patches` in order. */
bool source_copy(const Source *source, const Strings *patches, const char *target, GError **error);
/* Copies a file, or what would count as source in a folder. `target` may exist. */
bool copy_as_source(const Study *study, const char *path, const Strings *excluded, bool use_git,
                    const char *target, GError **error);
/* The first file in which `source` differs from the snapshot `hash`; NULL if that is gone. */
char *source_first_change(const Source *source, const char *hash);

/* The hash that a source would have with just the files in `folder`; NULL if one cannot be read. */
char *source_hash_of(const char *folder);
