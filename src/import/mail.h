/* The parts of a mail or a comment that are never data, however like it they look. */
#pragma once

#include <stdbool.h>

/* A longer file is taken for plain data, with one separator and no trimmings. */
enum { LONGEST_MAIL = 1 << 20 };
bool could_be_mail(const char *text);

/* Makes plain the no-break spaces with which mail programs keep columns. One within a number marks
 * its thousands, and stays. */
void mail_restore_spaces(char *text);
/* Overwrites all but line ends with spaces. */
void mail_blank(char *from, const char *to);
/* Overwrites headers, patches, signatures and HTML tags with spaces. Tables are redrawn in plain
 * ASCII. Lines keep their numbers. */
void mail_blank_trimmings(char *text);
