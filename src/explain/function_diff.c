#include "explain/steps.h"

#include "base/files.h"
#include "explain/profiling.h"
#include "process/tool.h"

typedef struct {
    const Explanation *explanation;
    int side;
    const Module *module;
    const Function *only; /* where it has no symbol: keep just the code that came from it */
    GArray *lines;        /* of DiffLine */
    GString *keys;        /* the same without labels, which any insertion renumbers */
    int labels;
} Side;

static void add_line(Side *side, const char *key, const char *text, double cost)
{
    const Explanation *explanation = side->explanation;
    DiffLine line = {.text = arena_text(explanation->arena, text)};
    line.share[side->side] = cost / explanation->profile->rounds / explanation->total[BEFORE];
    g_array_append_val(side->lines, line);
    g_string_append_printf(side->keys, "%s\n", key);
}

static bool lies_in(const Image *image, uint64_t address, const Function *function)
{
    const Scope *scope = image_scope_at(image, address);
    while (scope && scope->function != function)
        scope = scope->caller;
    return scope;
}

static void add_symbol(const Symbol *symbol, const GArray *instructions, void *data)
{
    Side *side = data;
    g_autofree char *title = g_strdup_printf("%s%s%s:", side->only ? "inlined in " : "",
                                             symbol->function->name, symbol->cold ? ", cold" : "");
    add_line(side, title, title, 0);
    g_autofree int *labels = g_new(int, instructions->len);
    for (guint i = 0; i < instructions->len; i++)
        labels[i] = INSTRUCTION(instructions, i)->is_target ? ++side->labels : 0;
    for (guint i = 0; i < instructions->len; i++) {
        const Instruction *instruction = INSTRUCTION(instructions, i);
        if (side->only && !lies_in(side->module->image, instruction->address, side->only))
            continue;
        g_autofree char *label = labels[i] ? g_strdup_printf("L%d:", labels[i]) : g_strdup("");
        g_autofree char *target = instruction->lands_on >= 0
                                      ? g_strdup_printf(" L%d", labels[instruction->lands_on])
                                      : g_strdup("");
        g_autofree char *text = g_strdup_printf("%-5s %s%s", label, instruction->text, target);
        add_line(side, instruction->text, text,
                 module_number(side->module->costs, instruction->address));
    }
}

/* Its own symbols, hot ones first; or else the one where its inlined copies cost most. */
static bool read_side(Side *side, const Facts *facts, GError **error)
{
    const Program *program = side->explanation->programs[side->side];
    side->only = facts->symbol_bytes ? NULL : facts->function;
    for (int cold = 0; cold <= 1; cold++) {
        EACH (const Module, module, program->modules) {
            side->module = module;
            for (guint i = 0; module->own && i < module->image->symbols->len; i++) {
                const Symbol *symbol = AT(module->image->symbols, i);
                bool wanted =
                    side->only ? symbol == facts->home : symbol->function == facts->function;
                if (wanted && symbol->cold == cold &&
                    !disassemble(module->image, program->objdump, symbol, add_symbol, side, error))
                    return false;
            }
        }
    }
    return true;
}

/* One of ' ', '-' and '+' for each line. */
static GString *run_diff(const Experiment *experiment, const Side *sides, GError **error)
{
    g_autofree char *scratch = profiling_scratch(experiment, error);
    if (!scratch)
        return NULL;
    g_autofree char *before = path_join(scratch, "before"), *after = path_join(scratch, "after");
    g_autoptr(Command) command = command_new("/bin/sh", "-c",
                                             "diff --unchanged-line-format=' ' --old-line-format=- "
                                             "--new-line-format=+ \"$@\"; [ $? -le 1 ]",
                                             "diff", before, after, NULL);
    return file_write(before, sides[BEFORE].keys->str, -1, error) &&
                   file_write(after, sides[AFTER].keys->str, -1, error)
               ? tool_output(command, error)
               : NULL;
}

static void merge(Explanation *explanation, const Side *sides, const char *marks)
{
    explanation->diff = arena_array(explanation->arena, sizeof(DiffLine));
    guint next[SIDES] = {0};
    for (; *marks; marks++) {
        DiffLine line = {.mark = *marks};
        for (int side = 0; side < SIDES; side++) {
            if (*marks == "+-"[side] || next[side] >= sides[side].lines->len)
                continue;
            const DiffLine *own = &g_array_index(sides[side].lines, DiffLine, next[side]++);
            line.text = own->text;
            line.share[side] = own->share[side];
        }
        if (line.text)
            g_array_append_val(explanation->diff, line);
    }
}

static const FunctionChange *choose(Explanation *explanation, const char *name, GError **error)
{
    const FunctionChange *chosen = NULL;
    g_autoptr(Strings) others = strings_new();
    EACH (const FunctionChange, change, explanation->functions) {
        const Function *function = change->function;
        if (!(change->sides[BEFORE]->own || change->sides[AFTER]->own) ||
            !function_is_called(function, name))
            continue;
        if (chosen)
            strings_addf(others, "%s:%s", function->file ? function->file : "", function->name);
        chosen = chosen ? chosen : change;
    }
    g_autofree char *list = strings_join(others, ", ");
    if (others->len)
        notes_add(explanation->arena, explanation->notes, "several-functions",
                  "The diff is of the %s whose cost changed most. The others are %s.", name, list);
    if (!chosen)
        fail(error, "neither build has code of a function '%s'", name);
    return chosen;
}

bool diff_function(Explanation *explanation, const Experiment *experiment, const char *name,
                   GError **error)
{
    const FunctionChange *change = choose(explanation, name, error);
    if (!change)
        return false;
    g_autoptr(GString) before = g_string_new(NULL), after = g_string_new(NULL);
    Side sides[SIDES];
    for (int side = 0; side < SIDES; side++) {
        sides[side] = (Side){.explanation = explanation,
                             .side = side,
                             .lines = arena_array(explanation->arena, sizeof(DiffLine)),
                             .keys = side ? after : before};
        if (change->sides[side]->own && !read_side(&sides[side], change->sides[side], error))
            return false;
    }
    g_autoptr(GString) marks = run_diff(experiment, sides, error);
    if (marks)
        merge(explanation, sides, marks->str);
    explanation->diff_name = change->function->name;
    return marks;
}
