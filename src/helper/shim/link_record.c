#include "helper/shim/link_record.h"

#include "helper/shim/link_inputs.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void make_folder(const char *path)
{
    if (mkdir(path, 0777) != 0)
        die("cannot make %s: %s", path, strerror(errno));
}

static void save_text(const char *folder, const char *name, const char *text, size_t size)
{
    append_to_file(format_text("%s/%s", folder, name), text, size);
}

static void save_words(const char *folder, const char *name, const List *words)
{
    for (size_t i = 0; i < words->count; i++)
        save_text(folder, name, words->items[i], strlen(words->items[i]) + 1);
}

const char *link_record_begin(const Rules *rules, const Invocation *call)
{
    char *folder = format_text("%s/XXXXXX", rules_path(rules, BUILD_LINKS));
    if (!mkdtemp(folder))
        die("cannot make %s: %s", folder, strerror(errno));
    const char *temporary = format_text("%s/" LINK_TEMP, folder);
    make_folder(temporary);
    setenv("TMPDIR", temporary, 1);
    setenv(LINK_FOLDER_VARIABLE, folder, 1);
    setenv("LANGUAGE", "C", 1); /* else the map is translated */
    if (call->partial)
        save_text(folder, LINK_PARTIAL, "", 0);
    if (call->sources.count) {
        save_words(folder, LINK_GIVEN, &call->words);
        save_words(folder, LINK_GIVEN, &call->linker_words);
    }
    return folder;
}

void link_record_extend_driver(const Rules *rules, const char *folder, List *command)
{
    list_add(command, format_text("-B%s/" SHIM_LINKERS "/", rules_path(rules, BUILD_SHIM)));
    list_add(command, "-Xlinker");
    list_add(command, format_text("-Map=%s/" LINK_MAP, folder));
}

void link_record_linker(const Rules *rules, List *command)
{
    const char *folder = getenv(LINK_FOLDER_VARIABLE);
    if (!folder)
        return;
    unsetenv(LINK_FOLDER_VARIABLE); /* LTO may run links of its own */
    List words = {0};
    expand_response_files(command->items, &words);
    link_inputs_save(rules, folder, &words);
    bool gcc_plugin = false, llvm_plugin = has_suffix(words.items[0], "lld");
    for (size_t i = 0; i < words.count; i++) {
        gcc_plugin |= has_suffix(words.items[i], "liblto_plugin.so");
        llvm_plugin |= has_suffix(words.items[i], "LLVMgold.so");
    }
    if (llvm_plugin)
        list_add(command, format_text("-plugin-opt=obj-path=%s/" LINK_LTO_OBJECT, folder));
    else if (gcc_plugin)
        list_add(command, "-plugin-opt=-save-temps");
}

/* GNU ld also takes a folder, or a % that stands for the output. */
static const char *own_map_path(const char *asked, const char *output)
{
    struct stat status;
    const char *mark = strchr(asked, '%');
    if (mark)
        return format_text("%.*s%s%s", (int)(mark - asked), asked, output,
                           mark[1] ? mark + 1 : ".map");
    return stat(asked, &status) == 0 && S_ISDIR(status.st_mode)
               ? format_text("%s/%s.map", asked, base_name(output))
               : asked;
}

static void hand_over_map(const char *folder, const Invocation *call, const char *output)
{
    const char *asked = NULL, *map = format_text("%s/" LINK_MAP, folder);
    size_t at = 0;
    for (const char *next; (next = invocation_linker_option(call, "Map", &at));)
        asked = next;
    if (!asked &&
        (list_has(&call->linker_words, "-M") || list_has(&call->linker_words, "--print-map")))
        asked = "-";
    if (asked && !(strcmp(asked, "-") == 0 ? copy_to(map, STDOUT_FILENO)
                                           : copy_file(map, own_map_path(asked, output))))
        die("cannot write the map %s: %s", asked, strerror(errno));
}

void link_record_finish(const char *folder, const Invocation *call)
{
    const char *output = call->output ? call->output : "a.out";
    hand_over_map(folder, call, output);
    char here[PATH_MAX];
    const char *name = realpath(output, NULL);
    if (!name || !getcwd(here, sizeof here) ||
        !keep_file(name, format_text("%s/" LINK_OUTPUT, folder)))
        return;
    save_text(folder, LINK_FOLDER, here, strlen(here));
    save_text(folder, LINK_NAME, name, strlen(name));
}
