/*
 * pipeline: the thread that resolves, compresses and writes, so that none of that holds up the
 * draining of the rings. Owns the resolver and the writer.
 */
#pragma once

#include "common/base/buffer.h"
#include "common/resolver/resolver.h"
#include "format/output.h"

struct pipeline_progress {
	struct resolver_counts counts;
	uint64_t bytes_written;
	bool failed;	/* pipeline_finish() will say why */
	bool backed_up; /* leave records in the rings: the kernel will count what it has to drop */
};

struct pipeline;

/* Supplies the sink. Writes the start of the file, which shows whether it can be written. */
struct error *pipeline_create(struct resolver_setup setup, const struct output *output,
			      struct pipeline **ret);
void pipeline_destroy(struct pipeline *pipeline);

/* The caller may use it until pipeline_start(). */
struct resolver *pipeline_resolver(struct pipeline *pipeline);
/* A batch is written at the first round that comes `flush_after` nanoseconds after the last. */
struct error *pipeline_start(struct pipeline *pipeline, uint64_t flush_after);
/* Takes the memory of one pass over all rings, and leaves `records` empty. */
void pipeline_submit(struct pipeline *pipeline, byte_buffer *records, struct recorder_news news);
struct pipeline_progress pipeline_progress(struct pipeline *pipeline);
/* Waits for all that was submitted, and ends the file.  */
struct error *pipeline_finish(struct pipeline *pipeline);
