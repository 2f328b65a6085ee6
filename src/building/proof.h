/* Shows that the code which a workload ran is what its variant claims to be. */
#pragma once

#include "building/objects.h"
#include "process/trace.h"

/* A file that a workload ran: the result of a link, or a copy of it. */
typedef struct {
    const char *path;
    Link *link;
} OwnFile;
DEFINE_LIST(OwnFileList, OwnFile)

typedef struct {
    Arena *arena;
    const Recipe *recipe;
    LinkList *links;
    Objects *objects;
    bool compiled;        /* the shim compiled something */
    OwnFileList *files;   /* of OwnFile, over all workloads so far */
    GHashTable *programs; /* for installed.c; NULL until it is needed */
} Proof;

/* A variant's `preload`, and the programs of its build that were given it. */
typedef struct {
    const Strings *libraries;
    OwnFileList *programs;
} Preloading;

Proof *proof_new(const Recipe *recipe);
void proof_free(Proof *proof);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Proof, proof_free)

/* The link whose result the file at `path` is, or is a copy of; or NULL. */
const Link *proof_link_of(Proof *proof, const char *path);
/* Checks the code that one workload loaded. Returns its OwnFiles, which the proof owns. */
OwnFileList *proof_add_workload(Proof *proof, const Trace *trace, GError **error);
/* Fails unless each of `libraries` was loaded into the programs in `trace`, of which `own` has the
 * build's. */
bool proof_check_preload(const OwnFileList *own, const Trace *trace, const Strings *libraries,
                         GError **error);
/* After the last workload: fails if the variant asks for BOLT, and runs nothing that it made. */
bool proof_check_bolt(const Proof *proof, GError **error);
/* After the last workload: fails if LTO did not do as the variant asked. */
bool proof_check_lto(const Proof *proof, bool *ran, GError **error);
