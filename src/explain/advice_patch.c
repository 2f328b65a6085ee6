#include "explain/advice_patch.h"

#include "base/files.h"
#include "base/progress.h"
#include "explain/profiling.h"
#include "process/tool.h"

#define COLD "__attribute__((cold)) "
#define ALWAYS_INLINE "__attribute__((always_inline)) "
enum { MOST_BUILDS = 8 };

typedef struct {
    Advice *advice;
    Experiment *experiment;
    const char *original, *scratch; /* the source with the variant's own patches; and its parent */
    SuggestionList *accepted;
    int builds;
} Patcher;

static bool is_header(const char *file)
{
    return g_regex_match_simple("\\.(h|hh|hpp|hxx)$", file, G_REGEX_RAW, 0);
}

/* A line that starts a declaration: only types and names come before the function's own. */
static GRegex *declaration_of(const Function *function)
{
    g_autofree char *plain = function_plain_name(function);
    const char *last = g_strrstr(plain, "::");
    g_autofree char *name = g_regex_escape_string(last ? last + 2 : plain, -1);
    g_autofree char *pattern =
        g_strdup_printf("^(?!\\s*(return|typedef|template|else)\\b)([\\w\\s*&:<>,]|__attribute__ "
                        "?\\(\\(\\w+\\)\\))*(?<!\\w)\\(?%s\\)?\\s*\\(",
                        name);
    return g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
}

static void mark_line(char **lines, guint index, const Suggestion *suggestion)
{
    const char *line = lines[index], *above = index ? lines[index - 1] : "";
    g_autofree char *both = g_strconcat(strpbrk(above, ";}/#") ? "" : above, " ", line, NULL);
    if (g_regex_match_simple(suggestion->cold ? "\\b_*cold|\\b_*hot" : "no_?inline|always_inline",
                             both, G_REGEX_RAW | G_REGEX_CASELESS, 0))
        return;
    bool needs_keyword = !suggestion->cold &&
                         !g_regex_match_simple("inline", both, G_REGEX_RAW | G_REGEX_CASELESS, 0);
    int indent = (int)strspn(line, " \t");
    if (g_str_has_prefix(line + indent, "static "))
        indent += (int)strlen("static ");
    replace_text(&lines[index],
                 g_strdup_printf("%.*s%s%s%s", indent, line, needs_keyword ? "__inline__ " : "",
                                 suggestion->cold ? COLD : ALWAYS_INLINE, line + indent));
}

/* Callers in other files see only a header, so a cold function is marked there too. */
static char *edit_file(const char *file, const char *text, const SuggestionList *suggestions)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    EACH (const Suggestion, suggestion, suggestions) {
        const Function *function = suggestion->function;
        bool defines = g_str_equal(file, function->file);
        g_autofree char *plain = function_plain_name(function);
        if (!defines && !(suggestion->cold && is_header(file) && strstr(text, plain)))
            continue;
        g_autoptr(GRegex) declaration = declaration_of(function);
        for (guint i = 0; lines[i]; i++) {
            bool declares = suggestion->cold && !defines && g_ascii_isalpha(*lines[i]) &&
                            !g_str_has_prefix(lines[i], "static");
            if ((declares || (defines && (int)i + 1 == function->line)) &&
                g_regex_match(declaration, lines[i], 0, NULL))
                mark_line(lines, i, suggestion);
        }
    }
    return g_strjoinv("\n", lines);
}

static bool append_diff(const Patcher *patcher, const char *file, const SuggestionList *suggestions,
                        GString *patch, GError **error)
{
    bool concerned = is_header(file);
    EACH (const Suggestion, suggestion, suggestions)
        concerned |= g_str_equal(file, suggestion->function->file);
    g_autofree char *before = path_join(patcher->original, file),
                    *after = path_join(patcher->scratch, "edited");
    g_autofree char *text =
        concerned && !g_file_test(before, G_FILE_TEST_IS_SYMLINK) ? file_text(before) : NULL;
    g_autofree char *edited = text ? edit_file(file, text, suggestions) : NULL;
    if (!edited || g_str_equal(text, edited))
        return true;
    g_autoptr(Command) command =
        command_new("/bin/sh", "-c",
                    "diff -u --label \"a/$1$4\" --label \"b/$1$4\" \"$2\" \"$3\"; [ $? -le 1 ]",
                    "diff", file, before, after, strchr(file, ' ') ? "\t" : "", NULL);
    g_autoptr(GString) hunks =
        file_write(after, edited, -1, error) ? tool_output(command, error) : NULL;
    if (hunks)
        g_string_append(patch, hunks->str);
    return hunks;
}

static char *make_patch(const Patcher *patcher, const SuggestionList *suggestions, GError **error)
{
    g_autoptr(GString) patch = g_string_new(NULL);
    g_autoptr(Strings) files = tree_list(patcher->original);
    EACH (const char, file, files)
        if (!append_diff(patcher, file, suggestions, patch, error))
            return NULL;
    return g_strdup(patch->str);
}

static bool try_patch(Patcher *patcher, const char *text, bool *works, GError **error)
{
    const Study *study = experiment_plan(patcher->experiment)->study;
    const char *path = arena_printf(study->arena, "%s/advice.patch", patcher->scratch);
    Variant *variant =
        study_derive_variant(study, patcher->advice->variant,
                             arena_printf(study->arena, "trial patch %d", ++patcher->builds));
    list_add(variant->build.patches, path);
    list_truncate(variant->build.pgo, 0);
    list_truncate(variant->build.bolt, 0);
    const VariantResult *result = file_write(path, text, -1, error)
                                      ? experiment_add(patcher->experiment, variant, NULL, error)
                                      : NULL;
    *works = result && !result->error;
    return result && experiment_discard(patcher->experiment, variant->name, error);
}

/* Tries `count` suggestions on top of those accepted, and each half if together they fail. */
static bool accept_what_builds(Patcher *patcher, Suggestion *const *suggestions, guint count,
                               GError **error)
{
    if (!count || patcher->builds >= MOST_BUILDS)
        return true;
    guint before = patcher->accepted->len;
    for (guint i = 0; i < count; i++)
        list_add(patcher->accepted, suggestions[i]);
    g_autofree char *text = make_patch(patcher, patcher->accepted, error);
    bool works = false;
    if (!text || !try_patch(patcher, text, &works, error))
        return false;
    if (works) {
        patcher->advice->patch = arena_text(patcher->advice->arena, text);
        return true;
    }
    list_truncate(patcher->accepted, before);
    return count == 1 ||
           (accept_what_builds(patcher, suggestions, count / 2, error) &&
            accept_what_builds(patcher, suggestions + count / 2, count - count / 2, error));
}

/* Without LTO a call from another file needs the body moved, which is for a person to do. */
static bool can_be_applied(const Patcher *patcher, Suggestion *suggestion)
{
    const char *file = suggestion->function->file;
    if (!file || !(suggestion->cold ||
                   experiment_result(patcher->experiment, patcher->advice->variant->name)->lto ||
                   is_header(file) || 2 * suggestion->calls_from_its_file >= suggestion->calls))
        return false;
    g_autofree char *path = path_join(patcher->original, file), *text = file_text(path);
    g_autoptr(SuggestionList) alone = list_new();
    list_add(alone, suggestion);
    g_autofree char *edited = text ? edit_file(file, text, alone) : NULL;
    return edited && !g_str_equal(edited, text);
}

/* JSON's quotes are YAML's too. */
static const char *quoted(Arena *arena, const char *text)
{
    if (g_regex_match_simple("^[A-Za-z_][\\w+./-]*$", text, G_REGEX_RAW, 0))
        return text;
    g_autoptr(json_t) string = json_text(text);
    return arena_keep(arena, json_dumps(string, JSON_ENCODE_ANY), free);
}

static void write_variant_lines(Advice *advice, const Study *study, const char *path)
{
    Arena *arena = advice->arena;
    g_autoptr(Strings) patches = strings_new();
    for (guint i = 0; i <= advice->variant->build.patches->len; i++) {
        g_autofree char *patch = path_resolve(
            i < advice->variant->build.patches->len ? AT(advice->variant->build.patches, i) : path,
            NULL);
        strings_add(patches, quoted(arena, path_inside(patch, study->folder)
                                               ? path_inside(patch, study->folder)
                                               : patch));
    }
    const char *name = quoted(arena, advice->variant->name);
    advice->variant_lines =
        arena_printf(arena, "  advised:\n    like: %s\n    against: %s\n    patches: [%s]\n", name,
                     name, arena_take_text(arena, strings_join(patches, ", ")));
}

bool advice_make_patch(Advice *advice, Experiment *experiment, const char *path, GError **error)
{
    g_autofree char *scratch = profiling_scratch(experiment, error),
                    *original = scratch ? path_join(scratch, "original") : NULL;
    if (!scratch ||
        !source_copy(experiment_proof(experiment, advice->variant->name)->recipe->source,
                     advice->variant->build.patches, original, error))
        return false;
    g_autoptr(SuggestionList) accepted = list_new(), candidates = list_new();
    Patcher patcher = {advice, experiment, original, scratch, accepted, 0};
    const SuggestionList *lists[] = {advice->to_cool, advice->to_inline};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        EACH (Suggestion, suggestion, lists[i])
            if (can_be_applied(&patcher, suggestion))
                list_add(candidates, suggestion);
    if (!accept_what_builds(&patcher, candidates->items, candidates->len, error))
        return false;
    EACH (Suggestion, suggestion, accepted)
        suggestion->patched = true;
    if (advice->patch)
        write_variant_lines(advice, experiment_plan(experiment)->study, path);
    else
        notes_add(advice->arena, advice->notes, "no-patch",
                  "No patch was written: none of the advice is an attribute that builds.");
    return tree_remove(scratch, error);
}
