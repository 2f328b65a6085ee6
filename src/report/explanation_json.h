/* An explanation's members in the JSON format. */
#pragma once

#include "base/json.h"
#include "explain/explanation.h"

json_t *explanation_to_json(const Explanation *explanation);
