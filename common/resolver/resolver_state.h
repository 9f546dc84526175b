/* resolver_state: what the parts of the resolver share. Private to this folder. */
#pragma once

#include "common/resolver/batch_builder.h"
#include "common/resolver/kernel_space.h"
#include "common/resolver/record_queue.h"
#include "common/resolver/resolver.h"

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
	struct record_parser parser;
	struct record_queue queue;
	struct module_store modules;
	struct tasks tasks;
	struct kernel_space kernel;
	struct batch_builder builder;
	KEY_TABLE(struct counter_reading) readings;
	uint64_t time; /* of the last record resolved */
	uint64_t last_sweep;
	uint64_t round; /* from 1 */
	bool wants_addresses;
	bool is_foreign; /* its registers are not x86-64's */
	uint64_t cut_stacks;
	uint64_t samples_before;
	uint64_t lost_in_rings;
	uint64_t lost_by_count;
	uint64_t lost_in_hardware;
	uint64_t throttles;
	uint64_t malformed;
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
struct module *resolver_jit_module(struct resolver *resolver, struct process *process,
				   const struct mapping *mapping);
/* With `sweeping`, it is the last chance for the modules that are not in use. */
void resolver_add_late_names(struct resolver *resolver, bool is_last, bool sweeping);
/* These give false for a malformed record. */
bool resolver_take_side_band(struct resolver *resolver, const void *record);
bool resolver_take_sample(struct resolver *resolver, const void *record);
