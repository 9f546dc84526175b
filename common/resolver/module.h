/*
 * module: a binary as the resolver sees it: what is known so far about each address that was
 * sampled in it, so that symbols are looked up and code is decoded only once.
 */
#pragma once

#include "common/base/key_table.h"
#include "common/flow/step_back.h"
#include "common/unwind/call_frames.h"

/* Remembers the row that something has in the builder's dictionary. */
struct batch_mark {
	uint32_t serial; /* of the dictionary, from 1 */
	uint32_t row;
};

struct module_function {
	uint64_t key; /* its start, or UINT64_MAX for all that lies outside any function */
	uint64_t end;
	const char *name;
	struct flow_graph *graph;
	struct batch_mark mark;
	uint64_t checked_in_round; /* for JIT code, as is the next */
	struct jit_function *compiled;
	uint64_t definer; /* for a closure in Go, once sought: its start, or UINT64_MAX */
	bool in_excerpt;
	uint32_t stand_in; /* the point that stands for all of its own, plus one; or 0 */
};

struct code_point {
	uint64_t key; /* its address */
	uint32_t function;
	bool planned;
	enum __attribute__((packed)) {
		ENDS_UNKNOWN,
		ENDS_CALL,
		ENDS_NO_CALL
	} ends;
	const struct step_back_plan *plan;
	const struct frame_rule *rules[2]; /* as the last byte of a call, and as an instruction */
	struct batch_mark mark;
};

struct module {
	struct binary *binary;
	bool unread; /* as in struct batch_binary */
	bool is_go;
	bool is_hotspot;	    /* the code that a Java virtual machine generated */
	bool in_use;		    /* for module_store_sweep() */
	struct address_range image; /* all that it takes up in memory, .bss included */
	KEY_TABLE(struct code_point) points;
	KEY_TABLE(struct module_function) functions;
	struct arena plans;
	uint32_t age;	     /* in sweeps, since it last forgot its points */
	size_t usual_points; /* how many it had after its first minute */

	struct excerpt_builder *excerpt; /* for the running kernel's code only */

	struct jit *jit; /* for anonymous code only */

	struct batch_mark mark;
};

/* Takes `binary`. */
struct module *module_create(struct binary *binary);
void module_destroy(struct module *module);

/* The result lasts until the next call. */
struct code_point *module_point(struct module *module, uint64_t address);
/* One point for the whole function that `point` is in, if that is known. */
struct code_point *module_stand_in(struct module *module, struct code_point *point);
/* NULL if the code can't be decoded. */
/* `timer_skid` must be the same in all calls. */
const struct step_back_plan *module_plan(struct module *module, struct code_point *point,
					 enum skid timer_skid);
/* For when the names have changed. */
void module_forget_points(struct module *module);
/* At each sweep, so that memory stays within twice what a minute's samples need. */
void module_grow_older(struct module *module);
