#include "helper/shim/invocation.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_RESPONSE_FILES = 2000, MOST_RESPONSE_MIB = 64 };

static const char *const options_with_value[] = {
    "-o",           "-x",        "-I",          "-L",
    "-l",           "-D",        "-U",          "-B",
    "-T",           "-u",        "-z",          "-e",
    "-MF",          "-MT",       "-MQ",         "-MJ",
    "-include",     "-imacros",  "-isystem",    "-iquote",
    "-idirafter",   "-isysroot", "-iprefix",    "-iwithprefix",
    "-include-pch", "-Xlinker",  "-Xassembler", "-Xpreprocessor",
    "-Xclang",      "-mllvm",    "-target",     "--param",
    "--sysroot",    "-aux-info", "-dumpbase",   "-dumpbase-ext",
    "-dumpdir",     "-rpath",    NULL};
static const char *const source_suffixes[] = {".c", ".cc",  ".cpp", ".cxx", ".c++",  ".cp",
                                              ".C", ".CPP", ".i",   ".ii",  ".cppm", ".s",
                                              ".S", ".sx",  ".m",   ".mm",  NULL};
static const char *const header_suffixes[] = {".h", ".hh", ".hpp", ".hxx", NULL};
static const char *const probe_folders[] = {"/CMakeFiles/CMakeTmp", "/CMakeFiles/CMakeScratch",
                                            "/CompilerIdC", "/meson-private", NULL};

static bool has_extension(const char *path, const char *const *suffixes)
{
    const char *dot = strrchr(path, '.');
    return dot && is_one_of(dot, suffixes);
}

List split_words(char *text)
{
    List words = {.items = allocate(1, sizeof(char *))};
    for (char *in = text; *in;) {
        if (isspace((unsigned char)*in)) {
            in++;
            continue;
        }
        char *out = in, quote = '\0';
        list_add(&words, out);
        for (; *in && (quote || !isspace((unsigned char)*in)); in++) {
            if (*in == '\\' && in[1])
                *out++ = *++in;
            else if (*in == quote)
                quote = '\0';
            else if (!quote && (*in == '"' || *in == '\''))
                quote = *in;
            else
                *out++ = *in;
        }
        if (*in)
            in++;
        *out = '\0';
    }
    return words;
}

typedef struct {
    int files;
    off_t bytes;
} Expanded;

static void expand(const char *const *arguments, List *list, Expanded *so_far)
{
    for (; *arguments; arguments++) {
        struct stat status;
        /* Reading a pipe would take its words from the compiler. */
        bool names_file =
            **arguments == '@' && stat(*arguments + 1, &status) == 0 && S_ISREG(status.st_mode);
        if (names_file && (++so_far->files > MOST_RESPONSE_FILES ||
                           (so_far->bytes += status.st_size) > (off_t)MOST_RESPONSE_MIB << 20))
            die("%s is past the limit of %d response files and %d MiB for one command", *arguments,
                MOST_RESPONSE_FILES, MOST_RESPONSE_MIB);
        char *content = names_file ? read_file(*arguments + 1, NULL) : NULL;
        if (content)
            expand(split_words(content).items, list, so_far);
        else
            list_add(list, *arguments);
    }
}

void expand_response_files(const char *const *arguments, List *list)
{
    expand(arguments, list, &(Expanded){0});
}

static bool is_probe_path(const char *path)
{
    for (const char *const *folder = probe_folders; *folder; folder++)
        if (strstr(path, *folder))
            return true;
    const char *name = base_name(path);
    return strcmp(path, "/dev/null") == 0 || has_prefix(name, "conftest") ||
           has_prefix(name, "libconftest") || has_prefix(name, "cmTC_");
}

static void read_input(Invocation *call, const char *input, const char *language)
{
    call->has_input = true;
    call->probe |= is_probe_path(input);
    if (language ? strstr(language, "header") != NULL : has_extension(input, header_suffixes))
        return;
    if (language || has_extension(input, source_suffixes))
        list_add(&call->sources, input);
    call->links = true;
}

static void add_linker_words(const char *word, const char *value, List *words)
{
    if (strcmp(word, "-Xlinker") == 0)
        list_add(words, value);
    for (char *rest = has_prefix(word, "-Wl,") ? format_text("%s", word + 4) : NULL; rest;)
        list_add(words, strsep(&rest, ","));
}

const char *invocation_linker_option(const Invocation *call, const char *name, size_t *at)
{
    const List *words = &call->linker_words;
    while (*at < words->count) {
        const char *word = words->items[(*at)++], *bare = word + strspn(word, "-");
        const char *rest = bare > word && has_prefix(bare, name) ? bare + strlen(name) : "-";
        if (*rest == '=')
            return rest + 1;
        if (!*rest && *at < words->count)
            return words->items[(*at)++];
    }
    return NULL;
}

Invocation invocation_parse(const char *const *arguments)
{
    List words = {0};
    expand_response_files(arguments, &words);

    Invocation call = {.words = words};
    List passed_on = {0};
    bool names_library = false;
    const char *language = NULL;
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (word[0] != '-' || !word[1]) {
            read_input(&call, word, language);
            continue;
        }
        const char *value = word + 2;
        if (is_one_of(word, options_with_value) && i + 1 < words.count)
            value = words.items[++i];
        add_linker_words(word, value, &passed_on);
        if (word[1] == 'o')
            call.output = value;
        else if (word[1] == 'x')
            language = strcmp(value, "none") == 0 ? NULL : value;
        names_library |= word[1] == 'l';
    }

    if (call.output && !call.has_input && (names_library || passed_on.count))
        call.has_input = call.links = true; /* as in: cc -Wl,--whole-archive,x.a -o x.so */
    if (passed_on.count)
        expand_response_files(passed_on.items, &call.linker_words);
    call.generates_code = !list_has(&words, "-E") && !list_has(&words, "-M") &&
                          !list_has(&words, "-MM") && !list_has(&words, "-fsyntax-only") &&
                          !list_has(&words, "-###");
    call.links &= call.generates_code && !list_has(&words, "-c") && !list_has(&words, "-S");
    call.shared = list_has(&words, "-shared");
    call.partial = list_has(&words, "-r") || list_has(&call.linker_words, "-r");
    char folder[PATH_MAX];
    call.probe |= (call.output && is_probe_path(call.output)) ||
                  (getcwd(folder, sizeof folder) && is_probe_path(folder));
    return call;
}

void add_machine_options(const List *command, List *compile)
{
    List words = {0};
    expand_response_files(command->items, &words);
    for (size_t i = 1; i < words.count; i++) {
        const char *word = words.items[i];
        if (strcmp(word, "-mllvm") == 0) {
            i++;
        } else if (has_prefix(word, "-m") || has_prefix(word, "--target=") ||
                   has_prefix(word, "--sysroot=")) {
            list_add(compile, word);
        } else if (strcmp(word, "-target") == 0 && i + 1 < words.count) {
            list_add(compile, format_text("--target=%s", words.items[++i]));
        }
    }
}
