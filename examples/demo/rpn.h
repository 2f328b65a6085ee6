/* rpn: a small stack language, as something for buildoff to study. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

typedef struct {
    bool is_real;
    union {
        long whole;
        double real;
    };
} Value;

typedef enum { ADD, SUBTRACT, MULTIPLY, DIVIDE, REMAINDER, LESS, EQUAL } Operator;
typedef enum { PUSH, LOAD, STORE, APPLY, JUMP, JUMP_UNLESS, PRINT, HALT } Opcode;

typedef struct {
    Opcode opcode;
    int operand; /* a variable, an Operator or a position */
    Value constant;
} Instruction;

enum { MAX_INSTRUCTIONS = 1024, MAX_DEPTH = 64, VARIABLES = 26 };

typedef struct {
    Value items[MAX_DEPTH];
    int depth;
} Stack;

_Noreturn void die(const char *message);

Value value_apply(Operator operation, Value left, Value right);
bool value_is_true(Value value);
void value_print(Value value);

void stack_push(Stack *stack, Value value);
Value stack_pop(Stack *stack);

void compile(FILE *source, Instruction code[MAX_INSTRUCTIONS]);
void execute(const Instruction *code);
