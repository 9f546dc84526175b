/* layout: the fixed-size parts of prec.data, as prec.data(5) specifies them. */
#pragma once

#include <xxhash.h>

#include "common/base/macros.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the headers are read in place");

#define FILE_MAGIC "PRECDATA"
#define CHUNK_MARKER "\xf5prec\r\n\xc4"

enum {
	FORMAT_VERSION = 2,
	MAGIC_SIZE = 8,
	CHUNK_MAX_PAYLOAD = 64 << 20,
};

enum chunk_type {
	CHUNK_BATCH = 1,
	CHUNK_END = 2, /* the last batch */
	CHUNK_PACK = 3,
	CHUNK_EXCERPT = 4,
};

struct file_header {
	char magic[MAGIC_SIZE];
	uint32_t version;
	uint32_t check;
};

struct chunk_header {
	char marker[MAGIC_SIZE];
	uint16_t version; /* again, so that a chunk can be trusted without the file's header */
	uint16_t type;
	uint32_t sequence;
	uint64_t payload_check;
	uint32_t payload_size;
	uint32_t check;
};

/* The `check` of either header, which covers all that comes before it. */
#define HEADER_CHECK(header) ((uint32_t)XXH3_64bits(header, sizeof(*(header)) - sizeof(uint32_t)))
