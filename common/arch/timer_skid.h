/*
 * timer_skid: which instruction a timer's tick reports while a load stalls. That is up to the CPU,
 * and not to its architecture. A recording has the answer in its property "skid".
 */
#pragma once

#include "common/base/macros.h"

enum timer_skid {
	TIMER_SKID_UNMEASURED,
	TIMER_SKID_INCONCLUSIVE,
	TIMER_SKID_STALLED, /* the load itself, which has yet to run */
	TIMER_SKID_NEXT,
};

/* What users are told. The format takes the probe's evidence. */
#define WITHOUT_SKID "no member is named from a timer; page faults and precise events still work"
#define INCONCLUSIVE_SKID                                                                          \
	"the timer's skid is inconclusive, as under an emulator: %s\n" WITHOUT_SKID

/* A walk along a chain of pointers, in a loop whose only slow instruction is the load. */
struct skid_loop {
	const void *link;
	/* Set by the walk: the addresses of the load, and of the instruction after it. */
	uint64_t load, next;
};

struct arch;

const char *timer_skid_name(enum timer_skid skid);
/* NULL is unmeasured, and a name from a later version is inconclusive. */
enum timer_skid timer_skid_named(const char *name);
/* Unmeasured, unless that kind of CPU is known. `cpu_id` is as in struct arch. */
enum timer_skid timer_skid_of_cpu(const struct arch *arch, const char *cpu_id);
