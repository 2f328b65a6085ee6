#include "analysis/notes.h"

#include "base/files.h"

/* The files that are the same in both. */
static Strings *equal_files(const VariantResult *variant, const VariantResult *other)
{
    Strings *equal = strings_new();
    g_autoptr(Strings) files = table_sorted_keys(variant->binaries);
    EACH (const char, file, files)
        if (g_strcmp0(g_hash_table_lookup(variant->binaries, file),
                      g_hash_table_lookup(other->binaries, file)) == 0)
            strings_add(equal, path_name(file));
    return equal;
}

void notes_on_builds(Analysis *analysis)
{
    EACH (const VariantResult, variant, analysis->variants) {
        const char *twin = analysis_same_code_as(analysis, variant);
        const VariantResult *against =
            variant->against ? FIND(analysis->variants, name, variant->against) : NULL;
        const VariantResult *other =
            against ? against : FIND(analysis->variants, name, analysis->baseline);
        /* Variants that differ in `vars` are meant to have equal programs. */
        bool comparable = other && other != variant &&
                          table_holds_all(variant->vars, other->vars) &&
                          table_holds_all(other->vars, variant->vars);
        g_autoptr(Strings) equal = comparable ? equal_files(variant, other) : strings_new();
        g_autofree char *list = strings_join(equal, ", ");
        if (against && against->error && !variant->error)
            notes_add(analysis->arena, analysis->notes, "baseline-failed",
                      "%s was to be compared with %s, which failed.", variant->name, against->name);
        if (twin)
            notes_add(analysis->arena, analysis->notes, "identical-code",
                      "%s has the same code as %s, so any change between the two is only noise.",
                      variant->name, twin);
        else if (other && equal->len && equal->len == g_hash_table_size(variant->binaries) &&
                 !variants_are_the_same(variant, other))
            notes_add(analysis->arena, analysis->notes, "other-way",
                      "%s has the programs of %s, and differs in how they are run or in what else "
                      "they load.",
                      variant->name, other->name);
        else if (other && equal->len && !variants_are_the_same(variant, other))
            notes_add(analysis->arena, analysis->notes, "identical-code",
                      "%s leaves the code of %s the same as in %s.", variant->name, list,
                      other->name);
    }
}
