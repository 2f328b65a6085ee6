#include "analysis/question.h"

#include "base/text.h"

static bool check_name(const char *name, const GPtrArray *list, const char *what, GError **error)
{
    if (!name || find_named(list, name))
        return true;
    g_autoptr(GPtrArray) names = names_of(list);
    g_autofree char *suggestion = text_suggest(name, names);
    return fail(error, "there is no %s '%s'%s", what, name, suggestion);
}

bool question_check(const Question *question, const GPtrArray *variants, const GPtrArray *workloads,
                    GError **error)
{
    EACH (const char, name, question->variants)
        if (!check_name(name, variants, "variant", error))
            return false;
    EACH (const char, name, question->workloads)
        if (!check_name(name, workloads, "workload", error))
            return false;
    return check_name(question->baseline, variants, "variant", error);
}

bool question_wants_workload(const Question *question, const char *name)
{
    return !question->workloads->len || strings_have(question->workloads, name);
}

GPtrArray *question_select(const Question *question, const GPtrArray *variants)
{
    GPtrArray *selected = g_ptr_array_new();
    EACH (VariantResult, variant, variants) {
        bool wanted = !question->variants->len ||
                      (question->baseline ? g_str_equal(question->baseline, variant->name)
                                          : variant_index == 0);
        EACH (const char, name, question->variants) {
            const VariantResult *asked = find_named(variants, name);
            wanted |= asked == variant || (asked && !question->baseline &&
                                           g_strcmp0(asked->against, variant->name) == 0);
        }
        if (wanted)
            g_ptr_array_add(selected, variant);
    }
    return selected;
}

const VariantResult *question_baseline(const Question *question, const GPtrArray *variants)
{
    const VariantResult *asked =
        question->baseline ? find_named(variants, question->baseline) : NULL;
    if (asked && !asked->error)
        return asked;
    EACH (const VariantResult, variant, variants)
        if (!variant->error)
            return variant;
    return NULL;
}

static guint position_of(const GPtrArray *variants, const VariantResult *variant)
{
    guint position = 0;
    g_ptr_array_find((GPtrArray *)variants, variant, &position);
    return position;
}

bool question_compares(const Question *question, const GPtrArray *variants,
                       const VariantResult *variant, const VariantResult *other)
{
    if (variant == other || variant->error || other->error)
        return false;
    const VariantResult *baseline = question_baseline(question, variants);
    if (question->all_pairs)
        return other == baseline || (variant != baseline &&
                                     position_of(variants, other) < position_of(variants, variant));
    return question->baseline || !variant->against ? other == baseline
                                                   : g_str_equal(other->name, variant->against);
}
