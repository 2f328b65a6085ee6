/* Several hosts' results, laid out as tables of host against variant. */
#pragma once

#include "analysis/hosts.h"
#include "report/report.h"

Report *report_fleet(const Fleet *fleet);
