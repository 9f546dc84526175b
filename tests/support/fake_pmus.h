/* fake_pmus: the PMUs of a fake kernel: what sysfs says of them, and what their drivers accept. */
#pragma once

#include "tests/support/fake_kernel.h"

#define FAKE_PMU_FOLDER "sys/bus/event_source/devices/"

void fake_pmus_describe(const struct fake_kernel *fake);
/* Returns the errno, or 0 after filling in the event's `pmu` and `counters`. */
int fake_pmus_admit(const struct fake_kernel *fake, struct fake_event *event);
