/* Keeps passwords out of all that buildoff prints, stores or sends.
 *
 * A password is learned from the way that a command gives it, as in PGPASSWORD=x, --password x or
 * //user:x@host. From then on it is masked in any text of this process, such as a failed command's
 * output. One that is a short plain word, such as "postgres", is masked only where it stands as a
 * password: masking it everywhere would spoil the report, and give the word away. */
#pragma once

#include "base/json.h"

#define PASSWORD_MASK "MASKED"
#define PASSWORD_VARIABLE "BUILDOFF_PASSWORD"

void passwords_learn(const char *command);
/* From a variable or a key, whose name may say that its value is one. */
void passwords_learn_setting(const char *name, const char *value);
/* Adds to the set `names` the variables that `command` gives as passwords, as in --password $x. */
void passwords_find_variables(const char *command, GHashTable *names);
/* The value of such a variable. */
void passwords_learn_value(const char *name, const char *value);
void passwords_learn_environment(void);
/* A password that is also this name, as of a workload, is from now on treated as a plain word. */
void passwords_spare(const char *name);

char *passwords_mask(const char *text);
/* In every text within `value`. */
void passwords_mask_json(json_t *value);
/* Puts what `stand_in` returns in the place of each password, from first to last. */
typedef const char *PasswordStandIn(void *data, const char *password);
char *passwords_replace(const char *text, PasswordStandIn *stand_in, void *data);
/* The variable by which an export or a pack asks for `password`. `asked` holds those that it has
 * asked for so far, and gains this one. */
char *password_variable(Strings *asked, const char *password);
