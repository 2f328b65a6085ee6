#include "binary/object.h"

#include "base/digest.h"
#include "binary/elf_file.h"
#include "helper/protocol.h"

#include <ar.h>

bool object_is_build_product(const char *start, size_t size)
{
    static const char *const magics[] = {ELFMAG, ARMAG,  THIN_MAGIC, BITCODE_MAGIC,
                                         "gpch", "CPCH", "adcg",     "oncg"};
    bool binary = memchr(start, '\0', size) != NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(magics); i++)
        if (size >= strlen(magics[i]) && memcmp(start, magics[i], strlen(magics[i])) == 0)
            return binary || !g_ascii_isalpha(magics[i][0]);
    g_autofree char *text = g_strndup(start, size);
    return text && g_regex_match_simple("\\A(#! ?/.*\\s+)?# \\S+ - (a libtool (object|library) "
                                        "file|temporary wrapper script)",
                                        text, G_REGEX_RAW, 0);
}

static bool is_lto_section(const Section *section)
{
    return g_str_has_prefix(section->name, ".gnu.lto_") || g_str_equal(section->name, ".llvm.lto");
}

static void visit_one(Elf *elf, const char *member, ObjectVisitor *visit, void *data)
{
    Object object = {.member = member, .elf = elf};
    object.bytes = elf_rawfile(elf, &object.size);
    object.for_lto = object.bytes && object.size >= strlen(BITCODE_MAGIC) &&
                     memcmp(object.bytes, BITCODE_MAGIC, strlen(BITCODE_MAGIC)) == 0;
    for (Section section = {0}; !object.for_lto && section_next(elf, &section);)
        object.for_lto = is_lto_section(&section);
    if (object.for_lto || elf_kind(elf) == ELF_K_ELF) /* an archive's index is a member too */
        visit(&object, data);
}

/* libelf cannot read these. After the index comes a table of paths, each ended by "/\n". */
static void visit_thin(const char *path, const char *bytes, size_t size, ObjectVisitor *visit,
                       void *data)
{
    g_autofree char *table = NULL, *folder = g_path_get_dirname(path);
    for (size_t at = SARMAG; !table && at + sizeof(struct ar_hdr) <= size;) {
        const struct ar_hdr *header = (const void *)(bytes + at);
        g_autofree char *digits = g_strndup(header->ar_size, sizeof header->ar_size);
        at += sizeof *header;
        size_t length = MIN(g_ascii_strtoull(digits, NULL, 10), size - at);
        table = memcmp(header->ar_name, "//", 2) == 0 ? g_strndup(bytes + at, length) : NULL;
        at += length + length % 2;
    }
    for (char *rest = table; rest;) {
        char *name = strsep(&rest, "\n");
        if (!g_str_has_suffix(name, "/"))
            continue;
        *strrchr(name, '/') = '\0';
        g_autofree char *member = path_resolve(name, folder);
        g_auto(ElfFile) file = elf_file_open(member);
        visit_one(file.elf, member, visit, data);
    }
}

void objects_visit(const char *path, ObjectVisitor *visit, void *data)
{
    g_auto(ElfFile) file = elf_file_open(path);
    size_t size = 0;
    const char *bytes = elf_rawfile(file.elf, &size);
    if (bytes && size >= SARMAG && memcmp(bytes, THIN_MAGIC, SARMAG) == 0) {
        visit_thin(path, bytes, size, visit, data);
        return;
    }
    for (Elf *object = NULL; member_next(&file, &object);) {
        const Elf_Arhdr *header = object != file.elf ? elf_getarhdr(object) : NULL;
        visit_one(object, header ? header->ar_name : NULL, visit, data);
    }
}

/* The names of its sources, or else of its global symbols. */
static Strings *symbol_names(Elf *elf, bool of_sources)
{
    Strings *names = list_new();
    Section table;
    Elf_Data *symbols =
        section_find(elf, ".symtab", &table) ? elf_getdata(table.handle, NULL) : NULL;
    GElf_Sym symbol;
    for (int i = 0; symbols && gelf_getsym(symbols, i, &symbol); i++) {
        const char *name = elf_strptr(elf, table.header.sh_link, symbol.st_name);
        if (name && (of_sources ? GELF_ST_TYPE(symbol.st_info) == STT_FILE
                                : GELF_ST_BIND(symbol.st_info) != STB_LOCAL))
            list_add(names, name);
    }
    return names;
}

ObjectDigests object_digests(const Object *object)
{
    g_autoptr(GChecksum) digest = digest_new();
    bool any = elf_kind(object->elf) != ELF_K_ELF;
    if (any)
        g_checksum_update(digest, (const guchar *)object->bytes, (gssize)object->size);
    for (Section section = {0}; section_next(object->elf, &section);) {
        if (!section.header.sh_size || section.header.sh_type == SHT_NOTE ||
            !((section.header.sh_flags & SHF_ALLOC) || is_lto_section(&section)))
            continue;
        const Elf_Data *content = elf_rawdata(section.handle, NULL);
        digest_number(digest, (double)section.header.sh_size);
        if (content && content->d_buf)
            g_checksum_update(digest, content->d_buf, (gssize)content->d_size);
        any = true;
    }
    if (!any)
        return (ObjectDigests){0};
    g_autoptr(GChecksum) whole = g_checksum_copy(digest);
    g_autoptr(Strings) names = symbol_names(object->elf, false);
    strings_sort(names);
    digest_strings(whole, names);
    return (ObjectDigests){g_strdup(g_checksum_get_string(digest)),
                           g_strdup(g_checksum_get_string(whole))};
}

void object_digests_clear(ObjectDigests *digests)
{
    g_free(digests->content);
    g_free(digests->whole);
}

/* The name of its source decides. Where that tells nothing, the compiler's signature does. */
bool object_is_compiled_c(const Object *object)
{
    g_autoptr(Strings) sources = symbol_names(object->elf, true);
    EACH (const char, source, sources)
        if (g_regex_match_simple("(?i)\\.(c|cc|cpp|cxx|c\\+\\+)$", source, G_REGEX_RAW, 0))
            return true;
    if (sources->len && g_regex_match_simple("(?i)\\.(s|asm|f\\d*|for|ad[bs]|d|go|rs)$|-cgu\\.",
                                             AT(sources, 0), G_REGEX_RAW, 0))
        return false;
    Section section;
    const Elf_Data *comment =
        section_find(object->elf, ".comment", &section) ? elf_rawdata(section.handle, NULL) : NULL;
    return object->for_lto || (comment && comment->d_buf &&
                               (memmem(comment->d_buf, comment->d_size, "GCC:", strlen("GCC:")) ||
                                memmem(comment->d_buf, comment->d_size, "clang", strlen("clang"))));
}

bool object_imports_any(const char *path, const char *const *names)
{
    g_auto(ElfFile) file = elf_file_open(path);
    Section table;
    Elf_Data *symbols =
        section_find(file.elf, ".dynsym", &table) ? elf_getdata(table.handle, NULL) : NULL;
    GElf_Sym symbol;
    for (int i = 0; symbols && gelf_getsym(symbols, i, &symbol); i++)
        if (index_of(names, elf_strptr(file.elf, table.header.sh_link, symbol.st_name)) >= 0)
            return true;
    return false;
}

static bool is_marked_as_program(Elf *elf, const Section *dynamic)
{
    Elf_Data *entries = elf_getdata(dynamic->handle, NULL);
    GElf_Dyn entry;
    for (int i = 0; entries && gelf_getdyn(entries, i, &entry); i++)
        if (entry.d_tag == DT_FLAGS_1)
            return entry.d_un.d_val & DF_1_PIE;
    return false;
}

bool object_bypasses_libc(const char *path)
{
    g_auto(ElfFile) file = elf_file_open(path);
    Section section;
    if (!file.elf || elf_kind(file.elf) != ELF_K_ELF)
        return false;
    return section_find(file.elf, ".go.buildinfo", &section) ||
           (!section_find(file.elf, ".interp", &section) &&
            (!section_find(file.elf, ".dynamic", &section) ||
             is_marked_as_program(file.elf, &section)));
}

size_t object_loaded_bytes(const char *path)
{
    g_auto(ElfFile) file = elf_file_open(path);
    size_t end = 0;
    GElf_Phdr segment;
    for (int i = 0; file.elf && gelf_getphdr(file.elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD)
            end = MAX(end, segment.p_offset + segment.p_filesz);
    return end;
}

char *object_soname(const char *path)
{
    g_auto(ElfFile) file = elf_file_open(path);
    Section dynamic;
    Elf_Data *entries =
        section_find(file.elf, ".dynamic", &dynamic) ? elf_getdata(dynamic.handle, NULL) : NULL;
    GElf_Dyn entry;
    for (int i = 0; entries && gelf_getdyn(entries, i, &entry); i++)
        if (entry.d_tag == DT_SONAME)
            return g_strdup(elf_strptr(file.elf, dynamic.header.sh_link, entry.d_un.d_val));
    return NULL;
}
