/*
 * jit_dump: reads a jitdump, the file in which a JIT compiler logs each function that it makes or
 * moves, with the time, the code and perhaps an unwind table. The file may still be growing.
 */
#pragma once

#include "common/base/buffer.h"
#include "common/base/key_table.h"

/* Where something lies in the file. */
struct dump_extent {
	uint64_t offset;
	uint32_t size;
};

struct dumped_function {
	uint64_t time;
	uint64_t start;
	const char *name; /* lasts until the next is read; NULL if it has moved here */
	uint64_t moved_from;
	struct dump_extent code;
	struct dump_extent frames; /* an .eh_frame, as if it lay just behind the code */
};

struct jit_dump {
	int fd; /* or -1 */
	uint64_t position;
	bool has_clock; /* its times are those of the samples */
	bool is_spoilt;
	struct dump_extent next_frames;
	byte_buffer text;
};

bool jit_dump_is_name(const char *path);
/* Takes `fd`, which may be -1. `has_clock` says whether the samples are on CLOCK_MONOTONIC. */
void jit_dump_init(struct jit_dump *dump, int fd, bool has_clock);
void jit_dump_free(struct jit_dump *dump);
/* False until there is another whole one. Its time is 0 if that can't be compared. */
bool jit_dump_next(struct jit_dump *dump, struct dumped_function *ret);
