/* stops: seizes a thread, takes its sample, and lets it go on as if nothing had happened. */
#pragma once

#include "record/tracer/family.h"
#include "record/tracer/placement.h"

struct stops {
	struct family *family;
	struct placement *placement;
	byte_buffer stack;
	uint64_t tick; /* the present one */
	int imminent;  /* how many were asked for at this tick, of threads on other CPUs */
};

/* Call once. Takes over SIGALRM. */
void stops_init(void);
/* Asks for a stop, which waitpid() will report. False if the thread may not be traced. */
bool stops_request(struct stops *stops, struct member *member);
/* Ends a hold that will never be reported, as when another thread's exec has taken the tid. */
void stops_check_hold(struct member *member);
/* For a `status` that says that the thread has stopped. */
void stops_handle(struct stops *stops, uint32_t tid, int status);
