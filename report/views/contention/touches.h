/* touches: the replayed samples that are accesses with an address, as touches of cache lines. */
#pragma once

#include "report/workspace/replay.h"

enum memory_kind {
	MEMORY_PRIVATE,
	MEMORY_SHARED,
	MEMORY_KERNEL,
	MEMORY_KINDS,
};

/* Within one, the same address is the same memory. */
struct space {
	struct {
		/* The recording; for private memory, the process and which of its programs. */
		uint64_t owner;
		uint32_t memory; /* enum memory_kind */
		uint32_t binary; /* or NO_ID */
	} key;
	bool has_one_thread;
};

struct line_key {
	uint64_t space;
	uint64_t address; /* of its first byte, as in a cell */
};

/* What the touches of one instruction by one thread have in common. */
struct touch_site {
	struct cell_key key; /* of any of them */
	uint64_t period;
	uint32_t tid;
	uint32_t spaces[MEMORY_KINDS]; /* NO_ID until it is needed */
	bool is_known;
	bool is_access; /* its event is about memory, and the filters keep it */
	bool is_store;
	struct touch_access {
		bool is_known;
		bool stores;
		uint32_t size;
	} accesses[2]; /* by `loads` */
};

struct touch {
	uint64_t time;
	uint64_t address; /* as in a cell */
	uint32_t site;
	uint32_t space;
	uint32_t cpu;
	bool loads;
	bool stores;
	bool is_hitm;
};

/* Lasts for one replay, but for `spaces`. Zero it but for `workspace`. */
struct touches {
	struct workspace *workspace;
	VECTOR(struct touch_site) sites; /* by the replay's number */
	KEY_TABLE(struct space) spaces;
	KEY_TABLE(struct program_threads {
		uint64_t key; /* as the owner of a private space */
		uint32_t tid; /* NO_ID if it has several */
	}) programs;
	struct touch last;
};

enum touch_verdict {
	TOUCH_NONE,
	TOUCH_NEW,
	TOUCH_STORES_TOO, /* the timer gives such an instruction's sample to both events */
};

/* Sets `last` to the sample's touch; or, for the second half of one, only its `stores`. */
enum touch_verdict touches_read(struct touches *touches, struct replayed_sample sample);
/* For another replay. */
void touches_rewind(struct touches *touches);
void touches_free(struct touches *touches);

/* These two ask the code. A touch on a line that several threads use may be a store after all. */
bool touch_stores(struct touches *touches, const struct touch *touch);
/* A bit for each in the line. */
uint64_t touch_bytes(struct touches *touches, const struct touch *touch);

static inline struct line_key touch_line(const struct touch *touch)
{
	return (struct line_key){ touch->space, touch->address / CACHE_LINE * CACHE_LINE };
}
