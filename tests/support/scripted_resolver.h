/*
 * scripted_resolver: a resolver that is fed made-up kernel records, and the samples that come out.
 * Every file is a tiny_elf whose function has the file's base name and the code SCRIPT_CODE.
 */
#pragma once

#include "common/base/buffer.h"
#include "common/resolver/resolver.h"
#include "tests/support/perf_registers.h"
#include "tests/support/tiny_elf.h"

#define SCRIPT_CODE                                                                                \
	"\x48\x8b\x47\x08" /* mov rax, [rdi+8] */                                                  \
	"\x48\x89\x06"	   /* mov [rsi], rax */                                                    \
	"\x48\xff\x02"	   /* inc qword [rdx] */                                                   \
	"\x48\x01\xc1"	   /* add rcx, rax */                                                      \
	"\xc3"

/* Offsets in SCRIPT_CODE. */
enum {
	AT_LOAD = 0,
	AT_STORE = 4,
	AT_UPDATE = 7,
	AT_ARITHMETIC = 10,
	AT_RETURN = 13,
};

enum {
	SCRIPT_PID = 100,
	SCRIPT_PERIOD = 1000,
};

#define KERNEL_TEXT UINT64_C(0xffffffff81000000)

/* Each record holds the fields that its stream's attr asks for. */
struct scripted_sample {
	uint64_t time;
	uint64_t ip;
	uint32_t pid;	 /* default: SCRIPT_PID */
	uint32_t tid;	 /* default: the pid */
	uint32_t stream; /* an index */
	uint32_t cpu;
	uint16_t misc; /* the mode is user space unless this says otherwise */
	uint64_t address;
	uint64_t weight;
	uint64_t data_source;
	uint64_t registers[REG_BIT_COUNT];
	uint64_t counts[2]; /* of the first two streams, as a group */
};

struct resolved_sample {
	struct site site;
	struct batch_task task;
	const char *path;
	const char *function;
	uint64_t ip;	       /* in the binary */
	const char *data_path; /* of the binary whose static data it touched, or "" */
	uint64_t data_in_binary;
	uint64_t values[COLUMN_COUNT];
};

struct script {
	event_vector events;
	stream_vector streams;
	property_vector properties;
	struct jit_source (*find_jit_map)(void *script, uint32_t pid,
					  uint64_t mapped_at); /* or NULL */
	struct kernel_source kernel; /* by default, one function and no code */
	struct resolver *resolver;   /* made for the first record */

	struct arena strings;
	VECTOR(struct resolved_sample) samples;
	VECTOR(byte_buffer) excerpts; /* encoded */
	struct batch_totals totals;   /* of the last batch */
	size_t rows; /* likewise: its binaries, functions, locations, tasks, mappings and sites */
	size_t batches;
	size_t late_names;
	size_t files_opened;
};

void script_free(struct script *script);
/* Stream N counts for event N, until the caller changes it. There are four events. */
struct stream *script_add_stream(struct script *script, uint32_t type, uint64_t config,
				 uint64_t more_fields);

void script_sample(struct script *script, struct scripted_sample sample);
void script_map(struct script *script, uint64_t time, uint32_t pid, uint64_t start, uint64_t end,
		uint64_t offset, const char *path, bool executable);
/* Maps the code of `path` as it would be if the binary were loaded at `bias`. */
void script_load(struct script *script, uint64_t time, uint32_t pid, uint64_t bias,
		 const char *path);
void script_comm(struct script *script, uint64_t time, uint32_t pid, uint32_t tid, const char *comm,
		 bool is_exec);
void script_fork(struct script *script, uint64_t time, uint32_t pid, uint32_t tid,
		 uint32_t parent_pid);
void script_exit(struct script *script, uint64_t time, uint32_t pid, uint32_t tid);
/* Any record that is not a sample. Its time and stream are added behind `body`. */
void script_record(struct script *script, uint64_t time, uint32_t type, uint16_t misc,
		   const void *body, size_t size);
/* Adds `body` as it is. */
void script_raw_record(struct script *script, uint32_t type, uint16_t misc, const void *body,
		       size_t size);
/* Ends the recording, which must come to `expected` samples, and returns those. */
const struct resolved_sample *script_finish(struct script *script, size_t expected);
