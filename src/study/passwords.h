/* Finds the passwords that are typed into a study, so that base/passwords.h masks them. */
#pragma once

#include "model/results.h"

void study_learn_passwords(const char *text);
/* From its study and its command, which an earlier release stored with no mask. NULL is allowed. */
void session_learn_passwords(const Session *session);
