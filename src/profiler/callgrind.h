/* Exact counts from Valgrind's callgrind. Costs are instructions. */
#pragma once

#include "profiler/profile.h"

/* About how much slower it makes a program, at worst. */
#define CALLGRIND_SLOWDOWN 200

bool callgrind_check(GError **error);
/* The words to put before a command, so that it and its children write counts into `folder`. */
Strings *callgrind_wrapper(const char *folder);
/* Fails if the folder holds no counts. */
bool callgrind_read(const char *folder, const ProfileSink *sink, GError **error);
/* One file's text, which is changed. */
void callgrind_parse(char *text, const ProfileSink *sink);
