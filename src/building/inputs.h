/* What a step depends on: what it was given, and the files that it was seen to use. The keys of
 * builds and of samples are made of these, and of nothing that is guessed from a command's text. */
#pragma once

#include "base/json.h"
#include "process/trace.h"

typedef struct Inputs Inputs;

/* Where steps run. What buildoff keeps in `work` is no input: it follows from the keys. */
typedef struct {
    const char *work;
    const char *study_folder; /* whose listing leaves out what buildoff itself puts there */
    const char *baseline;     /* a build in `work` whose files are inputs after all; or NULL */
} Places;

Inputs *inputs_new(void);
void inputs_free(Inputs *inputs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inputs, inputs_free)

/* `what` is how a message names it, as in "the build command". `value` may be NULL. */
void inputs_add(Inputs *inputs, const char *what, const char *value);
/* The same for a value that is a digest already, which inputs_digest gives back. */
void inputs_add_digest(Inputs *inputs, const char *what, const char *digest);
const char *inputs_digest(const Inputs *inputs, const char *what);
void inputs_add_variables(Inputs *inputs, GHashTable *environment);
/* Adds the files that were used and not written, as they are now. One that something else has
 * changed since `trace` began will match nothing. */
void inputs_add_files(Inputs *inputs, const Trace *trace, Places places);
void inputs_merge(Inputs *inputs, const Inputs *more);

/* Why some input may be missing from them; or NULL. */
const char *inputs_gap(const Inputs *inputs);
/* Equal for equal inputs. With a gap it equals no other. */
char *inputs_key(const Inputs *inputs);
/* The same, without how the system's files were reached. A compile and its cached twin differ in
 * that. */
char *inputs_key_of_contents(const Inputs *inputs);
/* The files among them that were read, and the folders. */
Strings *inputs_paths(const Inputs *inputs);

/* These two give a clause such as "the variable N changed", or NULL if nothing did. */
char *inputs_check_files(const Inputs *inputs, Places places);
char *inputs_compare(const Inputs *before, const Inputs *now);

/* Values are kept only as digests. */
json_t *inputs_to_json(const Inputs *inputs);
Inputs *inputs_from_json(const json_t *object);
/* Keeps `inputs` in the work folder as the latest of `subject`. Returns those before, or NULL. */
Inputs *inputs_remember(const Inputs *inputs, const char *work, const char *subject);
