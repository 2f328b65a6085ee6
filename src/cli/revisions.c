#include "cli/revisions.h"

#include "base/text.h"
#include "git/fork.h"
#include "git/repository.h"
#include "model/timeline.h"
#include "process/interrupt.h"

bool revisions_check(const Study *study, const Revisions *revisions, GError **error)
{
    EACH (const char, ref, revisions->refs) {
        if (g_hash_table_contains(study->revisions,
                                  !ref_index && revisions->fork ? revisions->fork : ref))
            continue;
        g_autofree char *commit = git_resolve(study->source, ref, error);
        if (!commit)
            return false;
    }
    return true;
}

bool revisions_relate(Arena *arena, const Study *study, Revisions *revisions, bool gated,
                      GError **error)
{
    if (!revisions_check(study, revisions, error))
        return false;
    if (study->packed) /* whoever sent it has done this */
        return true;
    const char *base = AT(revisions->refs, 0),
               *branch = revisions->refs->len > 1 ? AT(revisions->refs, 1) : NULL,
               *name = branch ? branch : WORKING_TREE;
    g_autofree char *base_commit = git_resolve(study->source, base, NULL),
                    *tip = branch ? git_resolve(study->source, branch, NULL) : NULL;
    g_auto(Fork) fork = {0};
    if (!interrupt_check(error) || !git_find_fork(study->source, base_commit, tip, &fork, error))
        return false;
    bool is_shallow = !fork.commit && git_is_shallow(study->source);
    if (!fork.commit && (revisions->wants_fork || (gated && is_shallow)))
        return fail(error, "git cannot tell where %s forked from %s%s", name, base,
                    is_shallow ? "; " SHALLOW_ADVICE : ", since they have no ancestor in common");
    if (!fork.commit) {
        revisions->remark = arena_printf(
            arena, "%s and %s may have diverged, since git knows no ancestor that they share", base,
            name);
    } else if (fork.base_ahead && (revisions->wants_fork || gated || !branch)) {
        revisions->fork = arena_text(arena, fork.commit);
        revisions->remark = arena_printf(
            arena,
            "Here %s stands for the fork point %.*s, since it has %d later commit%s that %s lacks",
            base, SHORT_HASH, fork.commit, fork.base_ahead, plural(fork.base_ahead), name);
    } else if (fork.base_ahead && fork.branch_ahead) {
        revisions->remark = arena_printf(
            arena,
            "They have diverged: %s has %d commit%s that %s lacks, and %s...%s would leave %s out",
            base, fork.base_ahead, plural(fork.base_ahead), name, base, name,
            fork.base_ahead == 1 ? "it" : "those");
    }
    return true;
}
