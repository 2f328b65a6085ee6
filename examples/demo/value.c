#include "rpn.h"

static Value whole(long number)
{
    return (Value){.whole = number};
}

static double as_real(Value value)
{
    return value.is_real ? value.real : (double)value.whole;
}

static Value apply_to_reals(Operator operation, double left, double right)
{
    const double results[] = {left + right, left - right, left * right, left / right};
    if (operation == REMAINDER)
        die("% needs whole numbers");
    if (operation == LESS || operation == EQUAL)
        return whole(operation == LESS ? left < right : left == right);
    return (Value){.is_real = true, .real = results[operation]};
}

Value value_apply(Operator operation, Value left, Value right)
{
    if (left.is_real || right.is_real)
        return apply_to_reals(operation, as_real(left), as_real(right));
    if ((operation == DIVIDE || operation == REMAINDER) && right.whole == 0)
        die("division by zero");
    switch (operation) {
    case ADD:
        return whole(left.whole + right.whole);
    case SUBTRACT:
        return whole(left.whole - right.whole);
    case MULTIPLY:
        return whole(left.whole * right.whole);
    case DIVIDE:
        return whole(left.whole / right.whole);
    case REMAINDER:
        return whole(left.whole % right.whole);
    default:
        return whole(operation == LESS ? left.whole < right.whole : left.whole == right.whole);
    }
}

bool value_is_true(Value value)
{
    return as_real(value) != 0;
}

void value_print(Value value)
{
    printf("%.15g\n", as_real(value));
}
