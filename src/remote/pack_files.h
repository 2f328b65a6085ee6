/* Which of the user's files go into a pack. */
#pragma once

#include "model/study.h"

/* A pack for the user's own hosts has all that the study needs, wherever links lead and whatever
 * git ignores. One for someone else has neither. */
typedef enum { FOR_OWN_HOSTS, FOR_OTHERS } Recipient;

/* Copies the study's folder, the source, and what the study names elsewhere into `target`. Returns
 * the folder that `target` then stands for. `excluded` holds absolute paths. */
char *pack_copy_files(const Study *study, Recipient recipient, const Strings *excluded,
                      const char *target, GError **error);
