/* resolver_state: what the parts of the resolver share. Private to this folder. */
#pragma once

#include "common/resolver/batch_builder.h"
#include "common/resolver/kernel_space.h"
#include "common/resolver/record_queue.h"
#include "common/resolver/site_memo.h"
#include "common/resolver/waits.h"

/* The last value of a counter that a group's leader reads. */
struct counter_reading {
	struct {
		uint64_t id;
		uint64_t tid;
	} key;
	uint64_t value;
};

struct resolver {
	struct resolver_setup setup;
	const struct arch *arch;
	struct record_parser parser;
	struct record_queue queue;
	struct module_store modules;
	struct tasks tasks;
	struct shared_memory shared;
	struct kernel_space kernel;
	struct batch_builder builder;
	KEY_TABLE(struct counter_reading) readings;
	struct site_memo memo;
	struct waits waits;
	struct recorder_news news;
	const struct stream *first_timer; /* or NULL */
	uint64_t time;			  /* up to which the records are resolved */
	uint64_t last_sweep;
	uint64_t round; /* from 1 */
	enum skid timer_skid;
	bool wants_addresses;
	bool has_mixed_ibs_walks; /* before Linux 5.19, they start at the precise IP */
	uint64_t cut_stacks;
	uint64_t cuts_by_cause[CUT_CAUSES];
	uint64_t batches;
	uint64_t samples_before;
	uint64_t lost_in_rings;
	uint64_t dropped_here;
	uint64_t untracked;
	uint64_t sampled_time;
	uint64_t lost_in_hardware;
	uint64_t throttles;
	uint64_t malformed;
	char *jit_dump_fault; /* the first, or NULL */
};

/* A code address, traced to its module. */
struct place {
	struct mapping *mapping; /* or NULL */
	struct module *module;
	struct code_point *point; /* lasts until the next resolver_locate() */
};

struct place resolver_locate(struct resolver *resolver, struct process *process, enum cpu_mode mode,
			     uint64_t address);
/* Sets the site's stack, and its flag if that is cut. */
void resolver_find_stack(struct resolver *resolver, struct process *process,
			 const struct raw_sample *raw, struct site *site);
/* The location of the call that made a user sample's frame, or NO_ID. */
uint32_t resolver_find_caller(struct resolver *resolver, struct process *process,
			      const struct raw_sample *raw);
/* The stack as user addresses, innermost first, which they append. False if the stack is cut. */
bool resolver_list_frames(struct resolver *resolver, struct process *process,
			  const struct raw_sample *raw, u64_vector *addresses);
bool resolver_unwind_frames(struct resolver *resolver, struct process *process,
			    const struct registers *registers, struct cursor stack,
			    u64_vector *addresses);
/* For a site's `mapping`. */
uint32_t resolver_mapping_row(struct resolver *resolver, struct place place);
/* Completes `facts` from the thread, and asks the filter if their stream has one. */
bool resolver_keeps(struct resolver *resolver, const struct thread *thread,
		    struct sample_facts *facts);
/* Passes on the batch, if it is full. */
struct error *resolver_make_room(struct resolver *resolver);
/* For an address of anonymous code, whose module is then `process->jit`. */
struct code_point *resolver_jit_point(struct resolver *resolver, struct process *process,
				      const struct mapping *mapping, uint64_t address);
/* A compiler announces its jitdump by mapping it. Any other mapping is passed over. */
void resolver_take_jit_dump(struct resolver *resolver, struct process *process,
			    const struct mapping_record *record);
/* At a fork. */
void resolver_pass_jit_on(struct resolver *resolver, struct process *parent, struct process *child);
bool resolver_next_jit_excerpt(struct resolver *resolver, struct excerpt *ret);
/* With `sweeping`, it is the last chance for the modules that are not in use. */
void resolver_add_late_names(struct resolver *resolver, bool is_last, bool sweeping);
/* These give false for a malformed record. */
bool resolver_take_side_band(struct resolver *resolver, const void *record);
bool resolver_expect_sample(const struct resolver *resolver, const void *record,
			    struct raw_sample *raw);
void resolver_take_sample(struct resolver *resolver, const struct raw_sample *raw);
