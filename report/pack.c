#include "report/pack.h"

#include "common/base/numbers.h"
#include "format/output.h"
#include "report/code/pack_builder.h"
#include "report/profile/load.h"

/* Packs go before the chunk that marks the end, so that is held back. */
struct copying {
	struct writer writer;
	struct chunk end;
	struct error *error;
};

static void copy_chunk(void *context, const struct chunk *chunk)
{
	struct copying *copying = context;

	if (chunk->type == CHUNK_END) {
		copying->end.type = CHUNK_END;
		buffer_append(&copying->end.payload, chunk->payload.at, chunk->payload.count);
	} else if (chunk->type == CHUNK_BATCH && !copying->error) {
		copying->error = writer_add_chunk(&copying->writer, CHUNK_BATCH, chunk->payload.at,
						  chunk->payload.count);
	}
}

static void copying_free(struct copying *copying)
{
	writer_free(&copying->writer);
	vector_free(&copying->end.payload);
	error_destroy(copying->error);
}

static void note_missing_files(struct report *report, string_vector *notes)
{
	struct catalog *catalog = &report->profile.catalog;

	for (uint32_t id = 0; id < catalog->binaries.count; id++)
		if (catalog->binaries.at[id].kind == BINARY_FILE &&
		    !code_has_file(report->code, id))
			vector_push(
				notes,
				must_format("%s is gone or changed, so its code is not in the pack",
					    catalog->binaries.at[id].paths.at[0]));
}

struct error *pack_recording(struct report *report, string_vector *notes)
{
	const struct report_options *options = report->options;
	struct tally_request request = { .details =
						 options->packs ? TYPING_DETAILS | DETAIL_STACK : 0,
					 .symfs = options->symfs };
	AUTO(output_free) struct output output = { 0 };
	AUTO(copying_free) struct copying copying = { 0 };

	TRY(output_open(&output, options->copy));
	copying.writer = (struct writer){ .fd = output.fd, .name = output.name };
	TRY(profile_load(&report->profile, options->inputs.at[0], &request,
			 (struct load_observer){ .context = &copying, .see_chunk = copy_chunk }));
	TRY(TAKE(copying.error));
	if (options->packs) {
		TRY(pack_write_code(&report->profile, report->code, &copying.writer));
		note_missing_files(report, notes);
	}
	if (copying.end.type)
		TRY(writer_add_chunk(&copying.writer, CHUNK_END, copying.end.payload.at,
				     copying.end.payload.count));
	TRY(output_close(&output));
	TRY(output_commit(&output));
	AUTO_FREE char *size = format_byte_size(copying.writer.bytes);

	vector_push(notes, must_format("wrote %s: %s", output.name, size));
	return NULL;
}
