/* Spells the paths of a compile that lead into the source's copy in another way. */
#pragma once

#include "helper/shim/invocation.h"
#include "helper/shim/rules.h"

/* `command` with `root` for RULE_TREE in its sources and include options, and in its output if
 * `with_output`. Each prefix map of the tree gets a twin for `root`. A path in a macro is meant to
 * get into the program, and stays. */
List tree_paths_respell(const Rules *rules, const Invocation *call, const List *command,
                        const char *root, bool with_output);
/* The same for one word. It is the very `word` if that has no such path. */
const char *tree_path_respell(const Rules *rules, const char *word, const char *root);
/* Makes them all relative, since gcc and clang know a static function in a profile by the names of
 * its files. __FILE__ and debug information stay as they would have been. */
void tree_paths_make_relative(const Rules *rules, const Invocation *call, List *command);
