/* Words: numbers; a to z load a variable and >a stores it; + - * / % < =; print;
 * "if A else B end"; "while TEST do BODY end". */
#include "rpn.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    FILE *source;
    Instruction *code;
    int length;
} Compiler;

static int emit(Compiler *compiler, Instruction instruction)
{
    if (compiler->length == MAX_INSTRUCTIONS)
        die("the program is too long");
    compiler->code[compiler->length] = instruction;
    return compiler->length++;
}

static Instruction translate(const char *word)
{
    static const char operators[] = "+-*/%<=";
    if (isdigit((unsigned char)word[0]) && strchr(word, '.'))
        return (Instruction){PUSH, 0, {.is_real = true, .real = strtod(word, NULL)}};
    if (isdigit((unsigned char)word[0]))
        return (Instruction){PUSH, 0, {.whole = strtol(word, NULL, 10)}};
    if (islower((unsigned char)word[0]) && !word[1])
        return (Instruction){.opcode = LOAD, .operand = word[0] - 'a'};
    if (word[0] == '>' && islower((unsigned char)word[1]))
        return (Instruction){.opcode = STORE, .operand = word[1] - 'a'};
    if (strchr(operators, word[0]))
        return (Instruction){.opcode = APPLY,
                             .operand = (int)(strchr(operators, word[0]) - operators)};
    if (strcmp(word, "print") != 0)
        die("unknown word");
    return (Instruction){.opcode = PRINT};
}

static void compile_until(Compiler *compiler, const char *last_word)
{
    char word[32];
    while (fscanf(compiler->source, "%31s", word) == 1 && strcmp(word, last_word) != 0) {
        int start = compiler->length;
        bool loop = strcmp(word, "while") == 0;
        if (!loop && strcmp(word, "if") != 0) {
            emit(compiler, translate(word));
            continue;
        }
        if (loop)
            compile_until(compiler, "do");
        int test = emit(compiler, (Instruction){.opcode = JUMP_UNLESS});
        compile_until(compiler, loop ? "end" : "else");
        int jump = emit(compiler, (Instruction){.opcode = JUMP, .operand = start});
        compiler->code[test].operand = compiler->length;
        if (!loop) {
            compile_until(compiler, "end");
            compiler->code[jump].operand = compiler->length;
        }
    }
}

void compile(FILE *source, Instruction code[MAX_INSTRUCTIONS])
{
    Compiler compiler = {source, code, 0};
    compile_until(&compiler, "");
    emit(&compiler, (Instruction){.opcode = HALT});
}
