#include "binary/link_map.h"

#include "base/files.h"

static bool take_hex(const char **text, uint64_t *value)
{
    const char *start = *text + strspn(*text, " \n");
    char *end = NULL;
    *value = g_ascii_strtoull(start, &end, 16);
    *text = end;
    return end > start && *end == ' ';
}

static char *take_rest(const char *text)
{
    text += strspn(text, " ");
    return g_strndup(text, strcspn(text, "\n"));
}

/* `input` is "file" or "archive(member)". */
static void add_section(LinkMap *map, char *input, const char *name, uint64_t address,
                        uint64_t size)
{
    if (size == 0 || !*input)
        return;
    InputSection *section = arena_make(map->arena, InputSection);
    char *open = g_str_has_suffix(input, ")") ? strrchr(input, '(') : NULL;
    if (open) {
        section->member = arena_take_text(map->arena, g_strndup(open + 1, strlen(open) - 2));
        *open = '\0';
    }
    section->file = arena_text(map->arena, input);
    section->name = arena_text(map->arena, name);
    section->address = address;
    section->size = size;
    list_add(map->sections, section);
}

/* " .text.hot  0x1050  0x73 file", with a line break after a long name. */
static void read_gnu_line(LinkMap *map, const char *line)
{
    g_autofree char *name = g_strndup(line + 1, strcspn(line + 1, " \n"));
    const char *next = line + 1 + strlen(name);
    uint64_t address = 0, size = 0;
    if (take_hex(&next, &address) && take_hex(&next, &size)) {
        g_autofree char *input = take_rest(next);
        add_section(map, input, name, address, size);
    }
}

/* "  1680  1680  22  16   file:(.text)"; mold leaves out the second address. */
static void read_llvm_line(LinkMap *map, const char *line, bool has_load_address)
{
    uint64_t address = 0, size = 0, ignored = 0;
    if (!take_hex(&line, &address) || (has_load_address && !take_hex(&line, &ignored)) ||
        !take_hex(&line, &size) || !take_hex(&line, &ignored))
        return;
    g_autofree char *input = take_rest(line);
    char *name = g_strrstr(input, ":(.text");
    if (name && g_str_has_suffix(name, ")")) {
        name[strlen(name) - 1] = '\0';
        *name = '\0';
        add_section(map, input, name + 2, address, size);
    }
}

LinkMap *link_map_parse(const char *text)
{
    Arena *arena = arena_new();
    LinkMap *map = arena_make(arena, LinkMap);
    *map = (LinkMap){arena, arena_list(arena), arena_list(arena)};
    g_autofree char *heading = take_rest(text);
    bool llvm = g_str_has_prefix(heading, "VMA "), has_load_address = strstr(heading, "LMA");
    bool placed = false; /* GNU maps list the discarded sections first */
    for (const char *line = text; *line; line += strcspn(line, "\n"), line += *line == '\n') {
        if (llvm)
            read_llvm_line(map, line, has_load_address);
        else if (strncmp(line, "Linker script and memory map", 28) == 0 ||
                 strncmp(line, "Memory map", 10) == 0)
            placed = true;
        else if (strncmp(line, "LOAD ", 5) == 0)
            list_add(map->loaded, arena_take_text(arena, take_rest(line + 5)));
        else if (placed && strncmp(line, " .text", 6) == 0)
            read_gnu_line(map, line);
    }
    return map;
}

LinkMap *link_map_read(const char *path)
{
    g_autofree char *text = file_text(path);
    return link_map_parse(text ? text : "");
}

void link_map_free(LinkMap *map)
{
    if (map)
        arena_free(map->arena);
}

bool link_map_shows_lto(const LinkMap *map)
{
    g_autoptr(GRegex) made_by_lto =
        g_regex_new("(\\.ltrans|lto-llvm-|\\.lto\\.|lto\\.tmp)[^/]*$|/links/\\w+/lto\\.o\\d*$",
                    G_REGEX_RAW, 0, NULL);
    EACH (const InputSection, section, map->sections)
        if (g_regex_match(made_by_lto, section->file, 0, NULL))
            return true;
    return false;
}

bool input_is_from_system(const InputSection *section)
{
    return g_regex_match_simple(
        "^/(usr/(local/)?)?(bin/\\.\\./)?lib(32|64)?/|(^|/)(S?crt[1in]|crt(begin|end)\\w*)\\.o$",
        section->file, G_REGEX_RAW, 0);
}
