#include "tune/tuned.h"

#include "base/files.h"
#include "base/mark.h"
#include "building/work_folder.h"

json_t *tuned_variant_keys(const Variant *variant, const Variant *base)
{
    json_t *keys = json_pack("{so}", "like", json_text(base->name));
    if (g_strcmp0(variant->build.cc, base->build.cc) != 0)
        json_set(keys, "cc", json_text(variant->build.cc));
    if (g_strcmp0(variant->build.flags, base->build.flags) != 0)
        json_set(keys, "flags", json_text(variant->build.flags));
    if (g_strcmp0(variant->build.ldflags, base->build.ldflags) != 0)
        json_set(keys, "ldflags", json_text(variant->build.ldflags));
    if (variant->build.lto != base->build.lto)
        json_set(keys, "lto", json_true());
    if (variant->build.pgo->len != base->build.pgo->len)
        json_set(keys, "pgo", json_strings(variant->build.pgo));
    if (variant->build.bolt->len != base->build.bolt->len)
        json_set(keys, "bolt", json_strings(variant->build.bolt));
    if (variant->run.preload->len != base->run.preload->len)
        json_set(keys, "preload", json_strings(variant->run.preload));
    return keys;
}

bool tuned_variants_check(const char *work, GError **error)
{
    g_autofree char *path = path_join(work, WORK_TUNED_VARIANTS);
    g_autoptr(json_t) all = json_load_file(path, 0, NULL);
    bool is_record = json_object_size(all);
    const char *name = NULL;
    const json_t *keys = NULL;
    json_object_foreach (all, name, keys)
        is_record &= json_get_text(keys, "like") != NULL;
    return is_record || !path_exists(path) || fail_in_the_way(error, path);
}

bool tuned_variant_save(const Study *study, const char *work, const Variant *variant,
                        const Variant *base, GError **error)
{
    g_autofree char *path = path_join(work, WORK_TUNED_VARIANTS);
    g_autoptr(json_t) earlier = json_load_file(path, 0, NULL), all = json_object();
    json_object_update(all, earlier);
    /* A build is known by the name of the variant that it was made for. */
    const Variant *owner = study_build_owner(study, variant);
    json_t *keys = tuned_variant_keys(variant, base);
    json_set(all, variant->name, keys);
    if (owner != variant && owner != base) {
        json_set(keys, "build_of", json_text(owner->name));
        json_set(all, owner->name, tuned_variant_keys(owner, base));
    }
    return json_save(path, all, error);
}

static bool add_training(const Study *study, const json_t *keys, const char *key, Strings *list)
{
    g_autoptr(Strings) names = json_get_strings(keys, key);
    EACH (const char, name, names) {
        const Workload *workload = FIND(study->workloads, name, name);
        if (!workload)
            return false;
        list_add(list, workload->name);
    }
    return true;
}

static void add_variant(Study *study, const json_t *keys, const char *name)
{
    const Variant *base = json_get_text(keys, "like")
                              ? FIND(study->variants, name, json_get_text(keys, "like"))
                              : NULL;
    if (!base || FIND(study->variants, name, name))
        return;
    Arena *arena = study->arena;
    Variant *variant = study_derive_variant(study, base, name);
    variant->build.cxx = json_get_text(keys, "cc") ? NULL : base->build.cxx;
    variant->build.cc = arena_take_text(arena, json_dup_text(keys, "cc", base->build.cc));
    variant->build.flags = arena_take_text(arena, json_dup_text(keys, "flags", base->build.flags));
    variant->build.ldflags =
        arena_take_text(arena, json_dup_text(keys, "ldflags", base->build.ldflags));
    variant->build.lto = json_get_bool(keys, "lto") ? LTO_FULL : base->build.lto;
    list_extend(variant->run.preload,
                (Strings *)arena_take_list(arena, json_get_strings(keys, "preload")));
    if (add_training(study, keys, "pgo", variant->build.pgo) &&
        add_training(study, keys, "bolt", variant->build.bolt))
        list_add(study->variants, variant);
}

void tuned_variant_load(Study *study, const char *work, const char *name)
{
    g_autofree char *path = path_join(work, WORK_TUNED_VARIANTS);
    g_autoptr(json_t) all = json_load_file(path, 0, NULL);
    const json_t *keys = json_object_get(all, name);
    const char *owner = FIND(study->variants, name, name) ? NULL : json_get_text(keys, "build_of");
    if (owner)
        add_variant(study, json_object_get(all, owner), owner);
    add_variant(study, keys, name);
}
