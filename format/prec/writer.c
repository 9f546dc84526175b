#include "format/prec/writer.h"

#include <errno.h>

#include "common/base/files.h"

void writer_free(struct writer *writer)
{
	table_codec_free(&writer->codec);
	vector_free(&writer->pending);
}

static void append_file_header(byte_buffer *out)
{
	struct file_header header = { .version = FORMAT_VERSION };

	memcpy(header.magic, FILE_MAGIC, MAGIC_SIZE);
	header.check = HEADER_CHECK(&header);
	buffer_append(out, &header, sizeof(header));
}

struct error *writer_add_chunk(struct writer *writer, enum chunk_type type, const void *payload,
			       size_t size)
{
	struct chunk_header header = {
		.version = FORMAT_VERSION,
		.type = type,
		.sequence = writer->chunks,
		.payload_check = XXH3_64bits(payload, size),
		.payload_size = size,
	};
	byte_buffer *out = &writer->pending;

	memcpy(header.marker, CHUNK_MARKER, MAGIC_SIZE);
	header.check = HEADER_CHECK(&header);
	out->count = 0;
	if (!writer->chunks)
		append_file_header(out);
	buffer_append(out, &header, sizeof(header));
	buffer_append(out, payload, size);
	if (!file_write_all(writer->fd, out->at, out->count))
		return error_from_errno(errno, "cannot write to %s", writer->name);
	writer->chunks++;
	writer->bytes += out->count;
	return NULL;
}
