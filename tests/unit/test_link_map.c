/* The maps of the four linkers, and files of any size. */
#include "base/files.h"
#include "base/records.h"
#include "binary/link_map.h"

#include <unistd.h>

static LinkMap *read_text(const char *text)
{
    g_autofree char *path = NULL;
    g_auto(Descriptor) fd = g_file_open_tmp("buildoff-test-XXXXXX", &path, NULL);
    g_assert_true(fd_write(fd, text, strlen(text)));
    LinkMap *map = link_map_read(path);
    unlink(path);
    return map;
}

static void test_every_linker_gives_the_same(void)
{
    static const char *const maps[] = {
        "Discarded input sections\n .text  0x0  0x9 unused.o\nLinker script and memory map\n"
        "LOAD unused.o\n *(.text)\n .text.hot\n      0x1660  0x20 a b/l.a(w.o)\n"
        "      0x1660   add = .\n *fill*  0x1680  0x4 \n .data  0x3000  0x4 d.o\n",
        "Memory map\n .text.hot  0x1660  0x20 a b/l.a(w.o)\n ** fill  0x1680  0x4\n"
        " .data  0x3000  0x4 d.o\n",
        "   VMA   LMA  Size Align Out In Symbol\n  1660  1660  20  16   a b/l.a(w.o):(.text.hot)\n"
        "  2000  2000  8  1   <internal>:(.rodata)\n  3000  3000  4  4   d.o:(.data)\n",
        "   VMA  Size Align Out In Symbol\n  0x1660  32  16   a b/l.a(w.o):(.text.hot)\n"
        "  0x3000  4  4   d.o:(.data)\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(maps); i++) {
        g_autoptr(LinkMap) map = read_text(maps[i]);
        g_assert_cmpint(map->sections->len, ==, 1);
        const InputSection *section = AT(map->sections, 0);
        g_assert_cmpstr(section->name, ==, ".text.hot");
        g_assert_true(section->address == 0x1660 && section->size == 32);
        g_assert_cmpstr(section->input->file, ==, "a b/l.a");
        g_assert_cmpstr(section->input->member, ==, "w.o");
        g_assert_cmpint(map->inputs->len, ==, 2);
        g_assert_cmpstr(AT(map->inputs, 1)->file, ==, "d.o");
    }
}

static void test_a_line_without_end_is_cut(void)
{
    g_autofree char *name = g_strnfill(3 * (size_t)LONGEST_RECORD, 'x'),
                    *text = g_strconcat("Memory map\n .text 0x1 0x1 ", name,
                                        "\n .text 0x2 0x1 next.o\n", NULL);
    g_autoptr(LinkMap) map = read_text(text);
    g_assert_cmpint(strlen(AT(map->inputs, 0)->file), <, LONGEST_RECORD);
    g_assert_cmpstr(AT(map->inputs, 1)->file, ==, "next.o");
}

static void test_reading_stops_at_the_limit(void)
{
    g_autoptr(GString) text = g_string_new("Memory map\n");
    for (int i = 0; i < MOST_MAP_ENTRIES + 100; i++)
        g_string_append(text, " .text 0x1 0x1 a\n");
    g_autoptr(LinkMap) map = read_text(text->str);
    g_assert_true(map->cut_short);
    g_assert_cmpint(map->sections->len, <=, MOST_MAP_ENTRIES);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/link-map/every-linker-gives-the-same", test_every_linker_gives_the_same);
    g_test_add_func("/link-map/a-line-without-end-is-cut", test_a_line_without_end_is_cut);
    g_test_add_func("/link-map/reading-stops-at-the-limit", test_reading_stops_at_the_limit);
    return g_test_run();
}
