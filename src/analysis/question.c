#include "analysis/question.h"

#include "base/text.h"
#include "model/command_line.h"

Question question_of(Arena *arena, const Session *session)
{
    const Strings *words = session->command;
    g_autoptr(Strings) baselines = command_line_values(words, "--baseline"),
                       variants = command_line_values(words, "--variant");
    Question question = {baselines->len ? AT(baselines, baselines->len - 1) : NULL,
                         command_line_has(words, "--all-pairs"), arena_list(arena),
                         arena_list(arena), arena_list(arena)};
    /* To `compare`, --variant says how to build. */
    if (words->len && g_str_equal(AT(words, 0), "run"))
        list_extend(question.variants, variants);
    return question;
}

static bool check_name(const char *name, const Strings *known, const char *what, GError **error)
{
    if (!name || strings_have(known, name))
        return true;
    g_autofree char *suggestion = text_suggest(name, known);
    return fail(error, "there is no %s '%s'%s", what, name, suggestion);
}

bool question_check(const Question *question, const Strings *variants, const Strings *workloads,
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

bool question_check_study(const Question *question, const Study *study, GError **error)
{
    g_autoptr(Strings) variants = TEXTS_OF(study->variants, name),
                       workloads = TEXTS_OF(study->workloads, name);
    return question_check(question, variants, workloads, error);
}

const Strings *question_judged(const Question *question, const Workload *workload)
{
    return question->judged && question->judged->len ? question->judged : workload->judge;
}

bool question_wants_workload(const Question *question, const char *name)
{
    return !question->workloads->len || strings_have(question->workloads, name);
}

VariantResultList *question_select(const Question *question, const VariantResultList *variants)
{
    VariantResultList *selected = list_new();
    EACH (VariantResult, variant, variants) {
        bool wanted = !question->variants->len ||
                      (question->baseline ? g_str_equal(question->baseline, variant->name)
                                          : variant_index == 0);
        EACH (const char, name, question->variants) {
            const VariantResult *asked = FIND(variants, name, name);
            wanted |= asked == variant || (asked && !question->baseline &&
                                           g_strcmp0(asked->against, variant->name) == 0);
        }
        if (wanted)
            list_add(selected, variant);
    }
    return selected;
}

const VariantResult *question_baseline(const Question *question, const VariantResultList *variants)
{
    const VariantResult *asked =
        question->baseline ? FIND(variants, name, question->baseline) : NULL;
    if (asked && !asked->error)
        return asked;
    EACH (const VariantResult, variant, variants)
        if (!variant->error)
            return variant;
    return NULL;
}

bool question_compares(const Question *question, const VariantResultList *variants,
                       const VariantResult *variant, const VariantResult *other)
{
    if (variant == other || variant->error || other->error)
        return false;
    const VariantResult *baseline = question_baseline(question, variants);
    if (question->all_pairs)
        return other == baseline ||
               (variant != baseline && list_index(variants, other) < list_index(variants, variant));
    return question->baseline || !variant->against ? other == baseline
                                                   : g_str_equal(other->name, variant->against);
}
