/* A macro sends calls to the inline copy, and the function itself calls that too. So it keeps its
 * symbol and its address, and there is still one body. */
#include "advise/moving.h"

#include "advise/definition.h"
#include "advise/translation_unit.h"
#include "base/files.h"
#include "base/text.h"

#define SUFFIX "_inline"

static const TranslationUnit *unit_of(const Mover *mover, const char *file, GError **error)
{
    TranslationUnit *unit = g_hash_table_lookup(mover->units, file);
    if (!unit && (unit = translation_unit_read(mover->arena, mover->program->recipe, file, error)))
        table_put(mover->units, file, unit);
    return unit;
}

/* The C files that call it, its own first. */
static Strings *calling_files(const Program *program, const Function *function)
{
    Strings *files = list_new();
    list_add(files, function->file);
    EACH (const Module, module, program->modules)
        for (guint i = 0; i < module->calls->len; i++) {
            const Symbol *host = CALL(module, i)->callee == function
                                     ? image_symbol_at(module->image, CALL(module, i)->address)
                                     : NULL;
            if (host && regex_matches("\\.c$", host->function->file) &&
                !list_has(files, host->function->file))
                list_add(files, host->function->file);
        }
    return files;
}

static const char *read_source(const Mover *mover, const char *file)
{
    g_autofree char *path = path_join(mover->source, file);
    return g_file_test(path, G_FILE_TEST_IS_SYMLINK)
               ? NULL
               : arena_take_text(mover->arena, file_text(path));
}

/* Those that declare it; then those that may hold the secrets of its file. */
static Strings *candidate_headers(const Mover *mover, const TranslationUnit *unit,
                                  const Function *function)
{
    g_autofree char *stem =
                        g_strndup(path_name(function->file), strlen(path_name(function->file)) - 2),
                    *escaped = g_regex_escape_string(stem, -1),
                    *related = g_strdup_printf("^%s\\W|^%s_|priv|internal|impl", escaped, escaped),
                    *declared = g_strdup_printf("^[^#\\n]*\\b%s\\)?\\s*\\([^{;]*;", function->name);
    Strings *headers = list_new();
    guint declaring = 0;
    EACH (const char, header, unit->headers) {
        const char *text = regex_matches("\\.h$", header) ? read_source(mover, header) : NULL;
        g_autofree char *code = text ? source_blank(text) : NULL;
        if (regex_matches(declared, code))
            list_insert(headers, declaring++, header);
        else if (code && declaring && regex_matches(related, path_name(header)))
            list_add(headers, header);
    }
    return headers;
}

/* The standard headers that the body needs, and that `header` does not name itself. */
static const char *needed_includes(const Mover *mover, const Definition *definition,
                                   const char *header)
{
    static const char *const standard[][2] = {
        {"<assert.h>", "\\bassert\\s*\\("},
        {"<errno.h>", "\\berrno\\b"},
        {"<stddef.h>", "\\b(NULL|offsetof)\\b"},
        {"<stdlib.h>", "\\b(malloc|calloc|realloc|free|abort|abs)\\s*\\("},
        {"<string.h>", "\\b(mem(cpy|move|set|cmp|chr)|str(len|n?cmp|r?chr|n?cpy))\\s*\\("}};
    const char *text = read_source(mover, header);
    GString *out = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(standard); i++)
        if (regex_matches(standard[i][1], definition->code) && !strstr(text, standard[i][0]))
            g_string_append_printf(out, "#include %s\n", standard[i][0]);
    return arena_take_text(mover->arena, g_string_free(out, false));
}

static const char *inline_keyword(const TranslationUnit *unit)
{
    EACH (const char, option, unit->compiler->arguments)
        if (regex_matches("^-(ansi|std=(c89|c90|iso9899:199[04]))", option))
            return "__inline__";
    return "inline";
}

static const char *forwarder(Arena *arena, const Definition *definition, const char *name)
{
    g_autofree char *arguments = strings_join(definition->parameters, ", "),
                    *indent = regex_first("\\n([ \\t]+)\\S", definition->body);
    const char *line_end = strstr(definition->text, "\r\n") ? "\r\n" : "\n";
    return arena_printf(arena, "%s(%s)%s{%s%s%s%s" SUFFIX "(%s);%s}", definition->before_name, name,
                        definition->after_name, indent ? line_end : "", indent ? indent : " ",
                        regex_matches("\\bvoid\\s*\\z", definition->type) ? "" : "return ", name,
                        arguments, indent ? line_end : " ");
}

/* A file that does not include the header goes on calling the function. */
static bool try_header(const Mover *mover, const Suggestion *suggestion, const Strings *files,
                       const char *header, const char *code, const char *body, GError **error)
{
    bool helps = false;
    g_autofree char *at_home = NULL;
    EACH (const char, file, files) {
        const TranslationUnit *unit = unit_of(mover, file, NULL);
        if (!unit || !g_hash_table_contains(unit->ends, header))
            continue;
        if (!translation_unit_try(unit, header, code, mover->scratch, error)) {
            g_prefix_error(error, "in %s: ", path_name(header));
            return false;
        }
        g_autofree char *meaning =
            translation_unit_meaning(unit, header, body, mover->scratch, error);
        if (!meaning)
            return false;
        at_home = at_home ? at_home : g_strdup(meaning);
        if (!g_str_equal(meaning, at_home))
            return fail(
                error,
                "%s is compiled with other macros or options, which could change what it does",
                file);
        EACH (const Function, caller, suggestion->callers)
            helps |= file_index && (caller->file == file ||
                                    strings_have(unit->headers, caller->file ? caller->file : ""));
    }
    return helps || fail(error, "its callers do not include %s", path_name(header));
}

const Move *move_plan(const Mover *mover, const Suggestion *suggestion, GError **error)
{
    Arena *arena = mover->arena;
    const Function *function = suggestion->function;
    const char *name = function->name, *source = read_source(mover, function->file);
    if (!source || !g_str_has_suffix(function->file, ".c") || !regex_matches("^\\w+$", name)) {
        fail(error, source ? "only functions of C are moved" : "its file is not in the source");
        return NULL;
    }
    const Definition *definition = definition_read(arena, source, name, function->line, error);
    const TranslationUnit *own = definition ? unit_of(mover, function->file, error) : NULL;
    if (!own)
        return NULL;
    g_autoptr(Strings) files = calling_files(mover->program, function),
                       headers = candidate_headers(mover, own, function);
    g_autoptr(GError) first = NULL;
    EACH (const char, header, headers) {
        const char *includes = needed_includes(mover, definition, header),
                   *code = arena_printf(
                       arena, "%sstatic %s __attribute__((always_inline)) %s%s" SUFFIX "%s%s\n",
                       includes, inline_keyword(own), definition->type, name,
                       definition->after_name, definition->body);
        if (!try_header(mover, suggestion, files, header, code,
                        arena_printf(arena, "%s" MEANING_STARTS "%s\n", includes, definition->body),
                        first ? NULL : &first))
            continue;
        Move move = {
            header,
            arena_printf(arena,
                         "#if !defined(%s) && !defined(__cplusplus)\n%s#define %s(...) %s" SUFFIX
                         "(__VA_ARGS__)\n#endif\n",
                         name, code, name, name),
            definition->text, forwarder(arena, definition, name)};
        return arena_keep(arena, g_memdup2(&move, sizeof move), g_free);
    }
    if (first)
        pass_on(error, &first);
    else
        fail(error, "no header that its file includes declares it");
    return NULL;
}

/* The start of the #endif that closes the first directive, if nothing follows; else the end. */
static size_t end_inside_guard(const char *code)
{
    g_autoptr(GRegex) directives = regex_compile("^[ \\t]*#[ \\t]*(if|endif)", NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int depth = 0, start = 0, end = 0;
    if (!regex_matches("\\A\\s*#\\s*if(ndef|\\s*!\\s*defined)", code))
        return strlen(code);
    for (g_regex_match(directives, code, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_match_info_fetch_pos(match, 0, &start, &end);
        if (!(depth += code[end - 3] == 'd' ? -1 : 1))
            break;
    }
    return !depth && regex_matches("\\A\\s*\\z", code + end) ? (size_t)start : strlen(code);
}

char *move_into_header(const Move *move, const char *text)
{
    g_autofree char *code = source_blank(text);
    size_t end = end_inside_guard(code);
    g_autoptr(GString) addition = g_string_new(NULL);
    g_string_printf(addition, "%s%s%s%s", end && text[end - 1] != '\n' ? "\n" : "",
                    end > 1 && text[end - 2] == '\n' ? "" : "\n", move->addition,
                    text[end] ? "\n" : "");
    g_string_replace(addition, "\r\n", "\n", 0);
    if (strstr(text, "\r\n"))
        g_string_replace(addition, "\n", "\r\n", 0);
    return g_strdup_printf("%.*s%s%s", (int)end, text, addition->str, text + end);
}
