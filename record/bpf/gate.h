/*
 * gate: a loaded BPF program that tells the kernel which samples of an event to keep.
 * The programs are part of prec. An error says why one can't load.
 */
#pragma once

#include "common/base/error.h"
#include "record/filter/program.h"

struct gate;

/* Keeps what `root`, from its next exec on, and all that it starts are running. */
struct error *gate_for_tree(pid_t root, struct gate **ret);
/* Keeps what `program` does, of what `tree` does if that is not NULL. */
struct error *gate_for_filter(const struct filter_program *program, const struct gate *tree,
			      struct gate **ret);
void gate_destroy(struct gate *gate);
DEFINE_CLEANUP(struct gate, gate_destroy)

/* For PERF_EVENT_IOC_SET_BPF. */
int gate_fd(const struct gate *gate);
/* The samples that a filter dropped, or the threads that a tree had no room for. */
uint64_t gate_left_out(const struct gate *gate);
