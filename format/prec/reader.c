#include "format/prec/reader.h"

enum {
	/* How far into a file with a broken header to look for a chunk, before giving up on it. */
	FIRST_CHUNK_SEARCH = 16 << 20,
	/* How often, on average, a byte may be hashed as part of a payload that then fails. */
	MOST_REHASHING = 4,
};

static void skip_damage(struct reader *reader, size_t size)
{
	input_skip(reader->input, size);
	reader->damaged_bytes += size;
}

/* Moves to the next sound chunk header, unless damaged_bytes passes `limit` first. */
static bool find_header(struct reader *reader, uint64_t limit, struct chunk_header *header)
{
	while (reader->damaged_bytes <= limit) {
		struct cursor seen = input_peek(reader->input, sizeof(*header));

		if (cursor_left(&seen) < sizeof(*header))
			return false;
		memcpy(header, seen.at, sizeof(*header));
		if (!memcmp(header->marker, CHUNK_MARKER, MAGIC_SIZE) &&
		    header->check == HEADER_CHECK(header))
			return true;
		const uint8_t *marker =
			memmem(seen.at + 1, cursor_left(&seen) - 1, CHUNK_MARKER, MAGIC_SIZE);

		skip_damage(reader, marker ? (size_t)(marker - seen.at)
					   : cursor_left(&seen) - MAGIC_SIZE + 1);
	}
	return false;
}

static struct error *take_version(struct reader *reader, uint32_t version)
{
	reader->version = version;
	if (version && version <= FORMAT_VERSION)
		return NULL;
	return error_new("%s has format version %u, and this prep reads up to version %d\n"
			 "use a prep that is as new as the prec that made it",
			 reader->input->name, version, FORMAT_VERSION);
}

struct error *reader_start(struct reader *reader, struct input *input)
{
	struct cursor seen = input_peek(input, sizeof(struct file_header));
	size_t size = cursor_left(&seen);
	struct file_header header = { 0 };
	struct chunk_header first;

	*reader = (struct reader){ .input = input };
	memcpy(&header, seen.at, MIN(size, sizeof(header)));
	bool has_magic = !memcmp(header.magic, FILE_MAGIC, MAGIC_SIZE);

	if (size >= sizeof(header) && has_magic && header.check == HEADER_CHECK(&header)) {
		input_skip(input, sizeof(header));
		return take_version(reader, header.version);
	}
	if (find_header(reader, FIRST_CHUNK_SEARCH, &first))
		return take_version(reader, first.version);
	TRY(input_error(input));
	if (!size)
		return error_new("%s is empty", input->name);
	if (has_magic)
		return error_new("%s is damaged or cut short, and holds no whole chunk",
				 input->name);
	return error_new("%s is not a recording", input->name);
}

static void count_trailing_bytes(struct reader *reader)
{
	for (size_t size = 1; size;) {
		struct cursor seen = input_peek(reader->input, 1);

		size = cursor_left(&seen);
		input_skip(reader->input, size);
		reader->trailing_bytes += size;
	}
}

/* The payload of the chunk at the input's position, or NULL if it is not whole and sound. */
static const void *sound_payload(struct reader *reader, const struct chunk_header *header)
{
	if (header->version != reader->version || header->sequence < reader->next_sequence)
		return NULL;
	struct cursor seen = input_peek(reader->input, sizeof(*header) + header->payload_size);

	cursor_bytes(&seen, sizeof(*header));
	const void *payload = cursor_bytes(&seen, header->payload_size);

	return payload && XXH3_64bits(payload, header->payload_size) == header->payload_check
		       ? payload
		       : NULL;
}

/* Whether the input ends inside this chunk, with no other behind it. */
static bool is_cut_short(struct reader *reader, const struct chunk_header *header)
{
	size_t size = sizeof(*header) + header->payload_size;
	struct cursor seen = input_peek(reader->input, size);

	return cursor_left(&seen) < size &&
	       !memmem(seen.at + 1, cursor_left(&seen) - 1, CHUNK_MARKER, MAGIC_SIZE);
}

/*
 * Bytes may have gone missing, so the next chunk can begin inside this one. But a file of nothing
 * but headers, which all claim the rest, must not take for ever.
 */
static void pass_bad_chunk(struct reader *reader, const struct chunk_header *header)
{
	size_t size = sizeof(*header) + header->payload_size;
	struct cursor seen = input_peek(reader->input, size);
	bool is_whole = cursor_left(&seen) >= size;

	reader->hashed_in_vain += is_whole ? size : 0;
	skip_damage(reader,
		    is_whole && reader->hashed_in_vain > MOST_REHASHING * reader->input->bytes_read
			    ? size
			    : sizeof(*header));
}

bool reader_next(struct reader *reader, struct chunk *chunk)
{
	struct chunk_header header;

	while (!reader->ended && find_header(reader, UINT64_MAX, &header)) {
		if (header.payload_size > CHUNK_MAX_PAYLOAD) {
			reader->oversized_payload = header.payload_size;
			skip_damage(reader, sizeof(header));
			continue;
		}
		const void *payload = sound_payload(reader, &header);

		if (!payload && is_cut_short(reader, &header))
			break;
		if (!payload) {
			pass_bad_chunk(reader, &header);
			continue;
		}
		chunk->type = header.type;
		chunk->sequence = header.sequence;
		chunk->payload.count = 0;
		buffer_append(&chunk->payload, payload, header.payload_size);
		input_skip(reader->input, sizeof(header) + header.payload_size);
		reader->missing_chunks += header.sequence - reader->next_sequence;
		reader->next_sequence = header.sequence + (uint64_t)1;
		reader->ended = header.type == CHUNK_END;
		return true;
	}
	if (reader->ended)
		count_trailing_bytes(reader);
	return false;
}
