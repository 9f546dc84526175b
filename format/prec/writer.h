/*
 * writer: writes prec.data. It only ever appends, a whole chunk at a time and unbuffered, so all
 * that it was given survives the writer's death. The caller owns the descriptor.
 */
#pragma once

#include "format/prec/batch_codec.h"
#include "format/prec/excerpt_codec.h"
#include "format/prec/layout.h"

/* Zero it but for `fd` and `name`. */
struct writer {
	int fd;
	const char *name; /* for messages */
	uint64_t bytes;	  /* written so far */
	uint32_t chunks;
	struct table_codec codec;
	byte_buffer pending;
};

void writer_free(struct writer *writer);
/* Nothing may follow a CHUNK_END. */
struct error *writer_add_chunk(struct writer *writer, enum chunk_type type, const void *payload,
			       size_t size);
