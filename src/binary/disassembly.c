#include "binary/disassembly.h"

#include "process/tool.h"

typedef struct {
    const Image *image;
    SymbolReader reader;
    void *data;
    const Symbol *symbol;
    GArray *instructions;
    GStringChunk *texts;
    GString *text;
} Parser;

static bool starts_with_any(const char *text, const char *const *starts)
{
    for (; *starts; starts++)
        if (**starts == *text && g_str_has_prefix(text, *starts))
            return true;
    return false;
}

/* For x86, AArch64, POWER and RISC-V. `text` has single spaces, and one at its end. */
static Flow flow_of(const char *text)
{
    static const char *const prefixes[] = {"bnd ", "notrack ", "repz ", "addr32 ", NULL};
    static const char *const calls[] = {"call", "bl ", "blr x", "bctrl ", "jal", NULL};
    static const char *const jumps[] = {"jmp", "b ", "br ", "bctr ", "j ", "jr ", NULL};
    static const char *const branches[] = {"j",   "b.",  "cbz ", "cbnz ", "tbz ", "tbnz ", "beq",
                                           "bne", "blt", "ble",  "bgt",   "bge",  NULL};
    static const char *const returns[] = {"ret", "blr ", NULL};
    if (starts_with_any(text, prefixes))
        text = strchr(text, ' ') + 1;
    return starts_with_any(text, calls)      ? FLOW_CALL
           : starts_with_any(text, jumps)    ? FLOW_JUMP
           : starts_with_any(text, branches) ? FLOW_BRANCH
           : starts_with_any(text, returns)  ? FLOW_RETURN
                                             : FLOW_ON;
}

static bool is_padding(const char *text)
{
    static const char *const padding[] = {"nop", "cs nop", "data16 ", "xchg %ax,%ax", "int3", NULL};
    return starts_with_any(text, padding) && !strchr(text, '<');
}

static bool is_loaded(const Image *image, uint64_t address)
{
    const ImageSection *first = AT(image->sections, 0),
                       *last = AT(image->sections, image->sections->len - 1);
    return address >= first->address && address <= last->address + last->size;
}

/* Takes out the distances and addresses of data, and AArch64's comments. */
static void forget_numbers(const Image *image, GString *text)
{
    const char *comment = strstr(text->str, "// ");
    if (comment)
        g_string_truncate(text, (size_t)(comment - text->str));
    for (char *number = text->str; (number = strstr(number, "0x"));) {
        char *end = NULL;
        uint64_t value = g_ascii_strtoull(number, &end, 16);
        if (g_str_has_prefix(end, "(%rip)") ||
            (image->has_fixed_address && is_loaded(image, value))) {
            number -= number > text->str && number[-1] == '-';
            *number = '?';
            g_string_erase(text, number + 1 - text->str, end - number - 1);
        }
        number++;
    }
}

/* Turns "1139 <name+0x4>" into what stays the same in another layout. */
static void read_reference(Parser *parser, Instruction *instruction)
{
    GString *text = parser->text;
    char *open = strstr(text->str, " <"), *digits = open;
    if (!open)
        return;
    while (digits > text->str && g_ascii_isxdigit(digits[-1]))
        digits--;
    uint64_t address = g_ascii_strtoull(digits, NULL, 16);
    g_autofree char *name = g_strndup(open + 2, strcspn(open + 2, ">"));
    bool direct =
        instruction->flow != FLOW_ON && !memchr(text->str, '#', (size_t)(open - text->str));
    /* On AArch64 # marks a number, as in a test of one bit. */
    direct |= instruction->flow == FLOW_BRANCH;
    bool exact = !strstr(name, "+0x") && !strstr(name, "-0x");
    const Symbol *symbol = direct ? image_symbol_at(parser->image, address) : NULL;
    g_string_truncate(text, (size_t)(digits - text->str));
    instruction->target = direct ? address : 0;
    if (instruction->flow != FLOW_ON && exact && !symbol)
        instruction->import = g_string_chunk_insert(parser->texts, name);
    if (symbol == parser->symbol && instruction->flow != FLOW_CALL)
        return;
    if (symbol)
        g_string_append_printf(text, "%s%s", symbol->function->name,
                               symbol->cold && strstr(symbol->name, ".cold") ? ".cold" : "");
    else
        g_string_append_len(text, exact ? name : "data", exact ? (gssize)strcspn(name, ".@") : -1);
}

static int position_of(const GArray *instructions, uint64_t address)
{
    guint first = 0, end = instructions->len;
    while (first < end) {
        guint middle = (first + end) / 2;
        if (INSTRUCTION(instructions, middle)->address < address)
            first = middle + 1;
        else
            end = middle;
    }
    return first < instructions->len ? (int)first : -1;
}

static void finish_symbol(Parser *parser)
{
    GArray *all = parser->instructions;
    const Symbol *symbol = parser->symbol;
    for (guint i = 0; i < all->len; i++) {
        Instruction *instruction = INSTRUCTION(all, i);
        uint64_t next = i + 1 < all->len ? instruction[1].address : symbol->address + symbol->size;
        instruction->size = next - instruction->address;
        if (instruction->flow != FLOW_CALL &&
            instruction->target - symbol->address < symbol->size &&
            (instruction->lands_on = position_of(all, instruction->target)) >= 0)
            INSTRUCTION(all, instruction->lands_on)->is_target = true;
    }
    if (all->len)
        parser->reader(symbol, all, parser->data);
    g_array_set_size(all, 0);
    g_string_chunk_clear(parser->texts);
}

/* "    1139:\tmov    %edi,%eax" */
static void read_line(Parser *parser, const char *line, const char *end)
{
    char *colon = NULL;
    uint64_t address =
        g_ascii_isspace(*line) || g_ascii_isxdigit(*line) ? g_ascii_strtoull(line, &colon, 16) : 0;
    if (!address || colon + 1 >= end || *colon != ':')
        return;
    if (!parser->symbol || address - parser->symbol->address >= parser->symbol->size) {
        finish_symbol(parser);
        if (!(parser->symbol = image_symbol_at(parser->image, address)))
            return;
    }
    GString *text = g_string_truncate(parser->text, 0);
    for (const char *c = colon + 1; c <= end; c++) {
        bool space = c == end || *c == ' ' || *c == '\t';
        if (!space || (text->len && text->str[text->len - 1] != ' '))
            g_string_append_c(text, space ? ' ' : *c);
    }
    if (is_padding(text->str))
        return;
    Instruction instruction = {.address = address, .flow = flow_of(text->str), .lands_on = -1};
    read_reference(parser, &instruction);
    forget_numbers(parser->image, text);
    instruction.text = g_strchomp(g_string_chunk_insert(parser->texts, text->str));
    g_array_append_val(parser->instructions, instruction);
}

static void read_output(const char *text, size_t size, size_t repeated, void *parser)
{
    for (const char *line = text + repeated, *end;
         (end = memchr(line, '\n', size - (size_t)(line - text))); line = end + 1)
        if (end > line)
            read_line(parser, line, end);
}

bool disassemble(const Image *image, const char *objdump, const Symbol *only, SymbolReader reader,
                 void *data, GError **error)
{
    g_autoptr(Command) command =
        command_new(objdump, "--disassemble", "--no-show-raw-insn", image->path, NULL);
    if (only) {
        strings_addf(command->arguments, "--start-address=%" G_GUINT64_FORMAT, only->address);
        strings_addf(command->arguments, "--stop-address=%" G_GUINT64_FORMAT,
                     only->address + only->size);
    }
    g_autoptr(GArray) instructions = g_array_new(false, false, sizeof(Instruction));
    g_autoptr(GStringChunk) texts = g_string_chunk_new(1 << 14);
    g_autoptr(GString) text = g_string_new(NULL);
    Parser parser = {image, reader, data, NULL, instructions, texts, text};
    if (!tool_read(command, read_output, &parser, error))
        return false;
    finish_symbol(&parser);
    return true;
}
