#include "helper/link_record.h"

#include <errno.h>
#include <fcntl.h>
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

static bool keep_file(const char *from, const char *to)
{
    return linkat(AT_FDCWD, from, AT_FDCWD, to, AT_SYMLINK_FOLLOW) == 0 || copy_file(from, to);
}

const char *link_record_begin(const Rules *rules, List *command)
{
    char *folder = format_text("%s/XXXXXX", rules_path(rules, BUILD_LINKS));
    if (!mkdtemp(folder))
        die("cannot make %s: %s", folder, strerror(errno));
    const char *temporary = format_text("%s/" LINK_TEMP, folder);
    make_folder(temporary);
    setenv("TMPDIR", temporary, 1);
    setenv(LINK_FOLDER_VARIABLE, folder, 1);
    setenv("LANGUAGE", "C", 1); /* else the map is translated */
    list_add(command, format_text("-B%s/" SHIM_LINKERS "/", realpath(rules->folder, NULL)));
    list_add(command, "-Xlinker");
    list_add(command, format_text("-Map=%s/" LINK_MAP, folder));
    return folder;
}

/* Thin archives name their members by relative path, and so cannot be kept elsewhere. */
static bool is_movable_input(const char *path)
{
    if (path[0] == '-' || has_prefix(path, "/usr/") || has_prefix(path, "/lib"))
        return false;
    if (has_suffix(path, ".o"))
        return true;
    char magic[8] = "";
    int fd = has_suffix(path, ".a") ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return false;
    bool ordinary = read(fd, magic, sizeof magic) == sizeof magic && !memcmp(magic, "!<arch>\n", 8);
    close(fd);
    return ordinary;
}

void link_record_linker(List *command)
{
    const char *folder = getenv(LINK_FOLDER_VARIABLE);
    if (!folder || list_has(command, "-r"))
        return;
    List words = {0};
    expand_response_files(command->items, &words);
    bool gcc_plugin = false, llvm_plugin = has_suffix(words.items[0], "ld.lld");
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        gcc_plugin |= has_suffix(word, "liblto_plugin.so");
        llvm_plugin |= has_suffix(word, "LLVMgold.so");
        if (i > 0 && is_movable_input(word)) {
            /* The name stays, since options such as --exclude-libs refer to it. */
            make_folder(format_text("%s/%zu", folder, i));
            const char *kept = format_text("%s/%zu/%s", folder, i, base_name(word));
            word = keep_file(word, kept) ? kept : word;
        }
        save_text(folder, LINK_COMMAND, word, strlen(word) + 1);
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
