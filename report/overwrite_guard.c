#include "report/overwrite_guard.h"

#include "common/base/files.h"
#include "format/prec/layout.h"

enum contents {
	HOLDS_NO_RECORDING,
	HOLDS_PREC_DATA,
	HOLDS_PERF_DATA,
};

static enum contents contents_of(const char *path)
{
	AUTO(close_fd) int fd = file_open_regular(path);
	char start[sizeof(struct file_header) + MAGIC_SIZE] = { 0 };

	if (fd < 0 || pread(fd, start, sizeof(start), 0) <= 0)
		return HOLDS_NO_RECORDING;
	/* The second is from a big-endian machine. */
	if (!memcmp(start, "PERFILE2", MAGIC_SIZE) || !memcmp(start, "2ELIFREP", MAGIC_SIZE))
		return HOLDS_PERF_DATA;
	/* The first chunk still tells, if the file's header is damaged. */
	if (!memcmp(start, FILE_MAGIC, MAGIC_SIZE) ||
	    !memcmp(start + sizeof(struct file_header), CHUNK_MARKER, MAGIC_SIZE))
		return HOLDS_PREC_DATA;
	return HOLDS_NO_RECORDING;
}

static bool is_an_input(const char *path, const struct report_options *options)
{
	AUTO(close_fd) int fd = file_open_regular(path);

	vector_each(input, &options->inputs)
		if (file_is_at(fd, *input))
			return true;
	return options->base && file_is_at(fd, options->base);
}

/* A copy may take the place of its own input, or of an earlier copy. None is in perf's format. */
static struct error *check_copy(const struct report_options *options)
{
	enum contents contents = contents_of(options->copy);
	const char *option = options->packs ? "--pack" : "--convert";
	bool is_in_place = is_an_input(options->copy, options),
	     is_named = !options->has_default_input;

	if (contents == HOLDS_NO_RECORDING ||
	    (contents == HOLDS_PREC_DATA ? is_in_place || is_named : is_in_place && is_named))
		return NULL;
	return error_new("%s is a recording, and %s would replace it with a copy of %s\n"
			 "the file after %s is the one to write: prep INPUT %s OUTPUT",
			 options->copy, option, options->inputs.at[0], option, option);
}

struct error *overwrite_guard_check(const struct report_options *options)
{
	if (options->copy)
		return check_copy(options);
	if (!options->output || (contents_of(options->output) == HOLDS_NO_RECORDING &&
				 !is_an_input(options->output, options)))
		return NULL;
	return error_new("%s is a recording, and -o would overwrite it\nto read it, use -i",
			 options->output);
}
