/* tracee: the registers, the memory and the system call of a thread that ptrace has stopped. */
#pragma once

#include "common/arch/arch.h"
#include "record/tracer/probes.h"

/* What a system call returns, within the kernel, to be made again. */
enum {
	ERESTARTSYS = 512,
	ERESTARTNOHAND = 514, /* or to fail with EINTR, if a signal's handler runs first */
	ERESTART_RESTARTBLOCK = 516,
};

struct system_call {
	int64_t number; /* negative if there is none */
	uint64_t arguments[CALL_ARGUMENTS];
};

struct tracee {
	uint32_t tid;
	const struct traced_registers *places;
	uint64_t registers[MOST_TRACED_WORDS];
	struct system_call call; /* that it is returning from */
	int64_t result;
};

/* False if it has been killed meanwhile, or is not of prec's own architecture. */
bool tracee_read(uint32_t tid, struct tracee *ret);
/* Returns how many bytes there were. */
size_t tracee_read_memory(const struct tracee *tracee, uint64_t address, void *bytes, size_t size);

static inline uint64_t tracee_ip(const struct tracee *tracee)
{
	return tracee->registers[tracee->places->ip];
}

static inline uint64_t tracee_stack_pointer(const struct tracee *tracee)
{
	return tracee->registers[tracee->places->stack_pointer];
}

/*
 * Where the kernel forgets a call before a stop, the result has overwritten the first argument.
 * Puts that back in `call`. False if it can't be had for sure. Not for a system call's own stops.
 */
bool tracee_recall_call(struct tracee *tracee);
/* Whether the kernel will make its call again. */
bool tracee_restarts(const struct tracee *tracee);
/* Whether it is returning from a page fault. `probe` gave `before` just before the stop. */
bool tracee_has_faulted(const struct tracee *tracee, struct probe *probe,
			const struct thread_state *before);

/* These give the thread the registers of `tracee`, but for what they name. */
void tracee_set_result(struct tracee tracee, int64_t result);
/* `instruction` is the address of one that makes system calls. */
void tracee_set_next_call(struct tracee tracee, uint64_t instruction, struct system_call call);
