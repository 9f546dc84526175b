/* fake_pmus: the PMUs of a fake kernel: what sysfs says of them, and what their drivers accept. */
#pragma once

#include "tests/support/fake_kernel.h"

#define FAKE_PMU_FOLDER "sys/bus/event_source/devices/"

void fake_pmus_describe(const struct fake_kernel *fake);
/* Returns the errno, or 0 after filling in the event's `pmu` and `counters`. */
int fake_pmus_admit(const struct fake_kernel *fake, struct fake_event *event);
/* Whether an event that has opened gets any samples within a few periods. */
bool fake_pmus_interrupt(const struct fake_kernel *fake, const struct fake_event *event);
/*
 * Whether a sample has the IP that goes with its user stack pointer. With a precise event, the one
 * among the user registers may be from an earlier moment.
 */
bool fake_pmus_give_matching_ip(const struct fake_event *event);
/* The data_src of a sample, which is of a load or else of arithmetic. */
uint64_t fake_pmus_data_source(const struct fake_kernel *fake, const struct fake_event *event,
			       bool is_load);
