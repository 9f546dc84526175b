/*
 * input: a file or a pipe, read forward through a buffer that can be looked into.
 * It never waits for more than it was asked for, so a live stream is not held up.
 */
#pragma once

#include "common/base/buffer.h"
#include "common/base/cursor.h"

struct input {
	int fd;
	const char *name; /* for messages */
	char *in_folder;  /* if the path was a folder, as perf --threads makes: the file read in it
			   */
	byte_buffer buffer;
	size_t used; /* of the buffer */
	uint64_t bytes_read;
	uint64_t size;	  /* 0 unless it is a file */
	int interruption; /* see input_allow_interruption(); else 0 */
	int copy;	  /* a file that gets all that is read; else 0 */
	bool ended;
	int failure; /* the errno of a read that failed, which also ends the input */
};

/* "-" is standard input. `path` must outlive the input. */
struct error *input_open(struct input *input, const char *path);
/*
 * For an input that will be opened again, with the same `copy`. That begins as -1, and the caller
 * closes it. It keeps in memory what a pipe gave.
 */
struct error *input_open_repeatable(struct input *input, const char *path, int *copy);
void input_close(struct input *input);
/* What lies ahead: at least `size` bytes, unless the input ends first. Lasts until the next peek.
 */
struct cursor input_peek(struct input *input, size_t size);
/* Passes bytes that a peek has shown. */
void input_skip(struct input *input, size_t size);
/* NULL, unless a read has failed. */
struct error *input_error(const struct input *input);

/* After the first, another thread may call the second, to end the input while a read waits. */
void input_allow_interruption(struct input *input);
void input_interrupt(struct input *input);
