/* Keeps what is needed to prove a link and to repeat it, even if the build deletes its objects. */
#pragma once

#include "helper/shim/invocation.h"
#include "helper/shim/rules.h"

/* Makes the link's folder, names it in the environment, and returns it. */
const char *link_record_begin(const Rules *rules, const Invocation *call);
/* Makes the driver's `command` fill that folder. */
void link_record_extend_driver(const Rules *rules, const char *folder, List *command);
/* Called in the linker's place: saves `command` and its inputs, and asks for the LTO objects. */
void link_record_linker(const Rules *rules, List *command);
/* After a link that succeeded. Also writes the map where the project itself asked for one. */
void link_record_finish(const char *folder, const Invocation *call);
