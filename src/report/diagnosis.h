/* The doctor's findings, laid out. */
#pragma once

#include "doctor/doctor.h"
#include "report/report.h"

Report *report_diagnosis(Arena *arena, const CheckupList *checkups, const Noise *noise);
