#include "helper/preload/variables.h"

#include "helper/preload/kernel.h"

#include <unistd.h>

/* The address of a weak symbol reads as NULL until the loader has relocated this library. */
#pragma weak environ

const char *variables_find(char *const *variables, const char *name)
{
    for (; variables && *variables; variables++) {
        size_t length = 0;
        while (name[length] && name[length] == (*variables)[length])
            length++;
        if (!name[length] && (*variables)[length] == '=')
            return *variables + length + 1;
    }
    return NULL;
}

char *const *variables_of_process(void)
{
    return &environ ? environ : NULL;
}

/* Reads a file of NUL-ended NAME=VALUE entries up to the start of the value of `name`. */
static bool skip_to_value(KernelFile *file, const char *name)
{
    const char *expected = name; /* NULL in the rest of an entry with another name */
    for (char letter; kernel_file_read(file, &letter, 1);) {
        if (expected && !*expected && letter == '=')
            return true;
        if (!letter)
            expected = name;
        else
            expected = expected && *expected == letter ? expected + 1 : NULL;
    }
    return false;
}

static bool read_from_kernel(const char *name, char *value, size_t size)
{
    KernelFile file;
    kernel_file_open(&file, "/proc/self/environ");
    bool is_set = skip_to_value(&file, name);
    size_t length = 0;
    while (is_set && length + 1 < size && kernel_file_read(&file, &value[length], 1) &&
           value[length])
        length++;
    value[length] = '\0';
    kernel_file_close(&file);
    return is_set;
}

bool variable_read(const char *name, char *value, size_t size)
{
    char *const *variables = variables_of_process();
    if (!variables)
        return read_from_kernel(name, value, size);
    const char *found = variables_find(variables, name);
    size_t length = 0;
    for (; found && found[length] && length + 1 < size; length++)
        value[length] = found[length];
    value[length] = '\0';
    return found;
}
