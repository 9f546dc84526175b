/*
 * jit_dump: reads a jitdump, the file in which a JIT compiler logs each function that it makes or
 * moves, with the time, the code and perhaps lines and an unwind table. It may still be growing.
 */
#pragma once

#include "common/base/buffer.h"
#include "common/base/key_table.h"

struct jit_dump_file {
	int fd;		  /* or -1 */
	uint64_t ends_by; /* a record from after this is not of the recorded run; or 0 */
};

/* Where something lies in the file. */
struct dump_extent {
	uint64_t offset;
	uint32_t size;
};

struct dumped_parts {
	struct dump_extent code;
	struct dump_extent frames; /* an .eh_frame, as if it lay just behind the code */
	struct dump_extent lines;
};

struct dumped_function {
	uint64_t time;
	uint64_t start;
	const char *name; /* lasts until the next is read; NULL if it has moved here */
	uint64_t moved_from;
	struct dumped_parts parts;
};

/* It holds up to the next one. */
struct dumped_line {
	uint64_t offset; /* in the function */
	uint32_t line;
	uint32_t column; /* from V8; others have a discriminator here */
	const char *file;
};

typedef VECTOR(struct dumped_line) dumped_line_vector;

struct jit_dump {
	struct jit_dump_file file;
	bool has_clock; /* its times are those of the samples */
	bool is_by_v8;
	bool is_unpadded;
	bool has_lost_records;
	/* What follows `position` is no whole record, or no record at all. */
	bool is_unfinished, is_garbled;
	uint64_t position;
	uint64_t searched_until; /* for a sound record, behind a bad one */
	struct dump_load {
		uint64_t time, number;
		uint32_t pid;
	} last_load;
	bool is_catching_up; /* since a bad record, all have been repeats */
	uint64_t least_line_offset;
	uint64_t next_lines_for;
	struct dumped_parts next;
	byte_buffer text;
};

bool jit_dump_is_name(const char *path);
/* Takes the descriptor. `has_clock` says whether the samples are on CLOCK_MONOTONIC. */
void jit_dump_init(struct jit_dump *dump, struct jit_dump_file file, bool has_clock);
void jit_dump_free(struct jit_dump *dump);
/* False until there is another whole one. Its time is 0 if that can't be compared. */
bool jit_dump_next(struct jit_dump *dump, struct dumped_function *ret);
/* Fills an empty buffer. False if the extent is empty, huge or unreadable. */
bool jit_dump_read(const struct jit_dump *dump, struct dump_extent extent, byte_buffer *bytes);
/*
 * Sets `lines` to a function's, in order of offset; to none if any is malformed. Their files point
 * into `bytes`. Unless `file_length` is 0, each file takes that many bytes, be they NULs.
 */
void jit_dump_read_lines(const struct jit_dump *dump, struct dump_extent extent, size_t file_length,
			 byte_buffer *bytes, dumped_line_vector *lines);
/* Why functions may be missing from what has been read, to follow "its jitdump"; or NULL. */
const char *jit_dump_fault(const struct jit_dump *dump);
