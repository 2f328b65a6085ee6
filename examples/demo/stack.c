#include "rpn.h"

void stack_push(Stack *stack, Value value)
{
    if (stack->depth == MAX_DEPTH)
        die("the stack is full");
    stack->items[stack->depth++] = value;
}

Value stack_pop(Stack *stack)
{
    if (stack->depth == 0)
        die("the stack is empty");
    return stack->items[--stack->depth];
}
