#include "report/export/pack.h"

#include "common/base/numbers.h"
#include "common/base/text.h"
#include "format/output.h"
#include "report/binaries/pack_builder.h"
#include "report/profile/load.h"
#include "report/workspace/kernel_advice.h"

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
	} else if (!copying->error &&
		   (chunk->type == CHUNK_BATCH || chunk->type == CHUNK_EXCERPT)) {
		copying->error = writer_add_chunk(&copying->writer, chunk->type, chunk->payload.at,
						  chunk->payload.count);
	}
}

static void copying_free(struct copying *copying)
{
	writer_free(&copying->writer);
	vector_free(&copying->end.payload);
	error_destroy(copying->error);
}

static void note_missing_files(struct workspace *workspace)
{
	struct catalog *catalog = &workspace->profile.catalog;

	for (uint32_t id = 0; id < catalog->binaries.count; id++) {
		const struct catalog_binary *binary = &catalog->binaries.at[id];

		if (binary->kind == BINARY_FILE && !code_has_file(workspace->code, id))
			note_add(workspace, NOTE_ALARM,
				 "%s is gone or changed, so its code is not in the pack",
				 binary->paths.at[0]);
		if (binary_is_kernel(binary->kind) && code_has_file(workspace->code, id) &&
		    !code_has_debug_info(workspace->code, id)) {
			AUTO_FREE char *advice = kernel_advice_on_types(&workspace->profile, id);

			note_add(workspace, NOTE_ALARM, "%s", advice);
		}
	}
}

bool pack_is_copy(const char *path)
{
	AUTO(profile_free) struct profile survey = { 0 };

	if (!profile_is_stored_at(path) ||
	    error_discard(profile_load(&survey, path, &(struct tally_request){ 0 },
				       (struct load_observer){ 0 })))
		return false;
	const char *recorder = property_find(&survey.recordings.at->properties, "recorder") ?: "";

	return survey.packs.count || text_starts_with(recorder, "perf ") ||
	       text_starts_with(recorder, "callgrind");
}

struct error *pack_recording(struct workspace *workspace, struct pack_request request)
{
	const struct load_settings *load = workspace->load;
	struct tally_request tally = { .details = request.with_code ? TYPING_DETAILS | DETAIL_STACK
								    : 0,
				       .symfs = load->tally.symfs,
				       .vmlinux = load->tally.vmlinux,
				       .progress = load->tally.progress };
	AUTO(output_free) struct output output = { 0 };
	AUTO(copying_free) struct copying copying = { 0 };

	output_claim(&output, request.path);
	TRY(output_open(&output));
	copying.writer = (struct writer){ .fd = output.fd, .name = output.name };
	TRY(profile_load(&workspace->profile, load->inputs.at[0], &tally,
			 (struct load_observer){ .context = &copying, .see_chunk = copy_chunk }));
	TRY(TAKE(copying.error));
	if (request.with_code) {
		TRY(workspace_check_vmlinux(workspace));
		progress_say(tally.progress, 0, 0, "Packing code and types");
		TRY(pack_write_code(&workspace->profile, workspace->code, &copying.writer));
		note_missing_files(workspace);
	}
	if (copying.end.type)
		TRY(writer_add_chunk(&copying.writer, CHUNK_END, copying.end.payload.at,
				     copying.end.payload.count));
	TRY(output_close(&output));
	AUTO_FREE char *old = must_format("%s.old", output.path ?: "");

	output.spares_old = !pack_is_copy(old);
	if (!output_repeats_occupant(&output))
		TRY(output_commit(&output));
	AUTO_FREE char *size = format_byte_size(copying.writer.bytes);

	note_add(workspace, NOTE_ALARM, "wrote %s: %s, from %s", output.name, size,
		 workspace->profile.recordings.at->name);
	if (output.displaced)
		note_add(workspace, NOTE_ALARM, "the earlier file is now %s", output.displaced);
	return NULL;
}
