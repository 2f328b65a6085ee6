/* Finds the Engine that a value of --host names. */
#pragma once

#include "host/engine.h"

/* NULL for "local", and for what is no host. */
const Engine *engine_of(const char *host);
/* Starts the worker on `host`, a value of --host. */
Strings *engine_command(const char *host, const Reach *reach, GError **error);
