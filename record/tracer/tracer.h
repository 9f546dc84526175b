/*
 * tracer: samples a command by ptrace, where perf_event_open is refused. A process of its own, the
 * command's parent, stands in for the kernel: it writes the kernel's records to a ring like the
 * kernel's. If prec is killed or stopped, that process still lets go of each thread in good order.
 *
 * No thread stays traced. For each sample, one that is running is seized, interrupted, read and
 * detached, so signals, job control and other tracers seldom meet a tracee.
 *
 *     sampler     the loop, and which threads to stop
 *     family      finds the command's threads and processes
 *     probes      what /proc says of one thread
 *     placement   which CPU to sample from
 *     rivals      which programs use ptrace themselves
 *     stops       what happens between the seizing and the detaching
 *     transfers   finishes a read or write that a stop cut short
 *     privileges  repeats an exec that a stop robbed of its setuid bit
 *     mappings    keeps the resolver's copy of /proc/PID/maps current
 *     outbox      writes the records
 */
#pragma once

#include "common/resolver/stream.h"
#include "record/command.h"

struct link;

/* A zeroed one does nothing, so prec need not ask which way it samples. */
struct tracer {
	struct link *link;
	struct command_keeper keeper;	   /* for command_prepare() */
	struct perf_event_mmap_page *ring; /* the caller unmaps it */
	size_t ring_pages;
};

/* With `ring_pages` 0, chooses a size. */
struct error *tracer_create(struct tracer *tracer, size_t ring_pages, bool has_stacks);
/* Call before the command is released. All but the first are timers with one period. */
void tracer_take_streams(struct tracer *tracer, const stream_vector *streams);
void tracer_set_sampling(struct tracer *tracer, bool samples);
void tracer_stop(struct tracer *tracer);
/* The samples that the ring had no room for. */
uint64_t tracer_lost(const struct tracer *tracer);
/* Appends a note for each kind of process that ran and was not sampled. */
void tracer_note_omissions(const struct tracer *tracer, string_vector *notes);
void tracer_free(struct tracer *tracer);
