/* The few conveniences that the helper needs beyond libc. All of them exit when memory runs out. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* A growing, NULL-ended list that borrows its strings. */
typedef struct {
    const char **items;
    size_t count;
} List;

void list_add(List *list, const char *item);
bool list_has(const List *list, const char *item);
/* Sixteen hex digits that differ between lists. */
const char *list_digest(const List *list);
uint64_t hash_text(uint64_t hash, const char *text);

_Noreturn void die(const char *format, ...) __attribute__((format(printf, 1, 2)));
void *allocate(size_t count, size_t size);
void *reallocate(void *memory, size_t count, size_t size);
char *format_text(const char *format, ...) __attribute__((format(printf, 1, 2)));

bool has_prefix(const char *text, const char *prefix);
/* `prefixes` ends with NULL. */
bool has_any_prefix(const char *word, const char *const *prefixes);
bool has_suffix(const char *text, const char *suffix);
const char *base_name(const char *path);
/* `choices` ends with NULL. */
bool is_one_of(const char *text, const char *const *choices);
/* False if either is NULL. */
bool is_inside(const char *path, const char *folder);

/* Returns the NUL-ended content, or NULL. `size` may be NULL. */
char *read_file(const char *path, size_t *size);
bool write_all(int fd, const void *data, size_t size);
bool copy_to(const char *path, int fd);
bool copy_file(const char *from, const char *to);
/* Appends in one write, so that parallel compiles do not mix their records. */
void append_to_file(const char *path, const void *data, size_t size);

_Noreturn void execute(const List *command);
pid_t start_child(const List *command);
/* Its exit status, as a shell gives it. */
int wait_for(pid_t child);

/* Whether that process runs sh, dash or bash. */
bool is_shell(pid_t pid);
int64_t now_ns(void);

static inline int64_t earlier(int64_t time, int64_t other)
{
    return time < other ? time : other;
}
