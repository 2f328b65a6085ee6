#include "binary/link_map.h"

#include "base/records.h"

#define SYSTEM_FILES \
    "^/(usr/(local/)?)?(bin/\\.\\./)?lib(x?32|64)?/|(^|/)([Sr]?crt[1in]|crt(begin|end)\\w*)\\.o$"

enum { MOST_NAME_BYTES = 256 << 20 };

typedef struct {
    LinkMap *map;
    GHashTable *inputs; /* by their text in the map */
    GStringChunk *names;
    size_t name_bytes;
    GRegex *system;
    GString *section; /* in a GNU map, a name that has filled its line */
} Reader;

static bool take_hex(char **text, const char *prefix, uint64_t *value)
{
    char *start = *text + strspn(*text, " ");
    *value = g_ascii_strtoull(start, text, 16);
    return g_str_has_prefix(start, prefix) && *text > start && **text == ' ';
}

static char *keep_name(Reader *reader, const char *name)
{
    reader->name_bytes += strlen(name);
    return g_string_chunk_insert(reader->names, name);
}

/* `text` is "file" or "archive(member)". */
static const MapInput *find_input(Reader *reader, const char *text)
{
    MapInput *input = g_hash_table_lookup(reader->inputs, text);
    if (input)
        return input;
    char *file = keep_name(reader, text),
         *open = g_str_has_suffix(file, ")") ? strrchr(file, '(') : NULL;
    if (open)
        *open = *strrchr(open, ')') = '\0';
    input = arena_make(reader->map->arena, MapInput);
    *input = (MapInput){file, open ? open + 1 : NULL, g_regex_match(reader->system, file, 0, NULL)};
    table_put(reader->inputs, keep_name(reader, text), input);
    list_add(reader->map->inputs, input);
    return input;
}

static void add_section(Reader *reader, const char *text, InputSection section)
{
    text += strspn(text, " ");
    /* What the linker makes itself has a name that is no file's. */
    if (section.size == 0 || !*text || *text == '<' || g_str_equal(text, "linker stubs"))
        return;
    section.input = find_input(reader, text);
    if (!g_str_has_prefix(section.name, ".text"))
        return;
    section.name = keep_name(reader, section.name);
    InputSection *kept = g_memdup2(&section, sizeof section);
    list_add(reader->map->sections, kept);
}

/* " .text.hot  0x1050  0x73 file", with a line break after a long name. */
static void read_gnu_line(Reader *reader, char *line)
{
    bool named = line[0] == ' ' && line[1] != ' ' && line[1] != '*';
    size_t length = named ? strcspn(line + 1, " ") : 0;
    if (named)
        g_string_append_len(g_string_truncate(reader->section, 0), line + 1, (gssize)length);
    char *rest = named ? line + 1 + length : line;
    if (named && !*rest)
        return;
    InputSection section = {.name = reader->section->str};
    if (*section.name && take_hex(&rest, "0x", &section.address) &&
        take_hex(&rest, "0x", &section.size))
        add_section(reader, rest, section);
    g_string_truncate(reader->section, 0);
}

/* "  1680  1680  22  16   file:(.text)"; mold has one address, and a size in decimal. */
static void read_llvm_line(Reader *reader, char *line, bool by_lld)
{
    InputSection section = {0};
    uint64_t ignored = 0;
    if (!take_hex(&line, "", &section.address) || (by_lld && !take_hex(&line, "", &ignored)))
        return;
    section.size = g_ascii_strtoull(line, &line, by_lld ? 16 : 10);
    char *name = take_hex(&line, "", &ignored) ? g_strrstr(line, ":(") : NULL;
    if (name && g_str_has_suffix(name, ")")) {
        *name = *strrchr(name, ')') = '\0';
        section.name = name + 2;
        add_section(reader, line, section);
    }
}

LinkMap *link_map_read(const char *path)
{
    Arena *arena = arena_new();
    LinkMap *map = arena_make(arena, LinkMap);
    *map = (LinkMap){.arena = arena, .inputs = arena_list(arena)};
    map->sections = arena_keep(arena, list_new_owning(g_free), list_free);
    g_autoptr(GHashTable) inputs = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) section = g_string_new(NULL);
    GStringChunk *names =
        arena_keep(arena, g_string_chunk_new(4096), (GDestroyNotify)g_string_chunk_free);
    g_autoptr(GRegex) system = g_regex_new(SYSTEM_FILES, G_REGEX_RAW, 0, NULL);
    Reader reader = {map, inputs, names, 0, system, section};

    g_auto(Records) lines = records_open(path, '\n');
    char *line = records_next(&lines);
    bool llvm = line && g_str_has_prefix(line + strspn(line, " "), "VMA "),
         by_lld = llvm && strstr(line, "LMA");
    for (bool placed = false; line && !map->cut_short; line = records_next(&lines)) {
        if (llvm)
            read_llvm_line(&reader, line, by_lld);
        else if (placed)
            read_gnu_line(&reader, line);
        else /* GNU maps list the discarded sections first */
            placed = (map->by_gnu_ld = g_str_equal(line, "Linker script and memory map")) ||
                     g_str_equal(line, "Memory map");
        map->cut_short = map->inputs->len + map->sections->len > MOST_MAP_ENTRIES ||
                         reader.name_bytes > MOST_NAME_BYTES;
    }
    return map;
}

void link_map_free(LinkMap *map)
{
    if (map)
        arena_free(map->arena);
}
