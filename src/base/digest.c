#include "base/digest.h"

#include "base/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_FINGERPRINTED_FILE = 64 << 20 };

GChecksum *digest_new(void)
{
    return g_checksum_new(G_CHECKSUM_SHA256);
}

void digest_text(GChecksum *digest, const char *text)
{
    g_checksum_update(digest, (const guchar *)(text ? "+" : "-"), 1);
    if (text)
        g_checksum_update(digest, (const guchar *)text, (gssize)strlen(text) + 1);
}

void digest_number(GChecksum *digest, double number)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    digest_text(digest, g_ascii_dtostr(text, sizeof text, number));
}

void digest_strings(GChecksum *digest, const Strings *strings)
{
    for (guint i = 0; strings && i < strings->len; i++)
        digest_text(digest, AT(strings, i));
    digest_text(digest, NULL);
}

void digest_table(GChecksum *digest, GHashTable *table)
{
    g_autoptr(Strings) keys = table_sorted_keys(table);
    digest_strings(digest, keys);
    EACH (const char, key, keys)
        digest_text(digest, g_hash_table_lookup(table, key));
}

void digest_without(GChecksum *digest, const void *bytes, size_t size, const char *ignored)
{
    const guchar *next = bytes, *end = next + size;
    while (next < end) {
        const guchar *found = memmem(next, (size_t)(end - next), ignored, strlen(ignored));
        g_checksum_update(digest, next, (found ? found : end) - next);
        next = found ? found + strlen(ignored) : end;
    }
}

bool digest_file(GChecksum *digest, const char *path, GError **error)
{
    g_auto(Descriptor) fd = open(path, O_RDONLY | O_CLOEXEC);
    guchar buffer[65536];
    ssize_t got = -1;
    double size = 0;
    for (; fd >= 0 && (got = read(fd, buffer, sizeof buffer)) > 0; size += (double)got)
        g_checksum_update(digest, buffer, got);
    digest_number(digest, size);
    return got == 0 || fail_errno(error, "cannot read %s", path);
}

char *digest_key(GChecksum *digest)
{
    return g_strndup(g_checksum_get_string(digest), KEY_LENGTH);
}

void digest_file_time(GChecksum *digest, const struct stat *status)
{
    /* One double cannot hold a time to the nanosecond. */
    digest_number(digest, (double)status->st_mtim.tv_sec);
    digest_number(digest, (double)status->st_mtim.tv_nsec);
}

char *fingerprint_of(const char *path)
{
    g_autoptr(GChecksum) digest = digest_new();
    struct stat status;
    if (is_folder(path)) {
        g_autoptr(Strings) names = folder_list(path);
        digest_strings(digest, names);
    } else if (stat(path, &status) == 0 && S_ISREG(status.st_mode)) {
        digest_number(digest, (double)status.st_size);
        if (status.st_size > LARGEST_FINGERPRINTED_FILE || !digest_file(digest, path, NULL))
            digest_file_time(digest, &status);
    }
    return digest_key(digest);
}

char *fingerprint_without(const char *path, const char *ignored)
{
    g_autoptr(GString) content = file_read(path, LARGEST_FINGERPRINTED_FILE, NULL);
    if (!content)
        return fingerprint_of(path);
    g_autoptr(GChecksum) digest = digest_new();
    digest_without(digest, content->str, content->len, ignored);
    return digest_key(digest);
}
