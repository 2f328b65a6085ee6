#include "rpn.h"

void execute(const Instruction *code)
{
    Value variables[VARIABLES] = {0};
    Stack stack = {0};
    for (const Instruction *next = code;;) {
        const Instruction *now = next++;
        switch (now->opcode) {
        case PUSH:
            stack_push(&stack, now->constant);
            break;
        case LOAD:
            stack_push(&stack, variables[now->operand]);
            break;
        case STORE:
            variables[now->operand] = stack_pop(&stack);
            break;
        case APPLY: {
            Value right = stack_pop(&stack), left = stack_pop(&stack);
            stack_push(&stack, value_apply((Operator)now->operand, left, right));
            break;
        }
        case JUMP:
            next = code + now->operand;
            break;
        case JUMP_UNLESS:
            if (!value_is_true(stack_pop(&stack)))
                next = code + now->operand;
            break;
        case PRINT:
            value_print(stack_pop(&stack));
            break;
        case HALT:
            return;
        }
    }
}
