#include "report/cli/overwrite_guard.h"

#include "common/base/files.h"
#include "format/callgrind/callgrind_file.h"
#include "format/prec/layout.h"
#include "report/export/pack.h"

enum contents {
	HOLDS_NO_RECORDING,
	HOLDS_PREC_DATA,
	HOLDS_FOREIGN_DATA, /* perf's, or callgrind's */
};

static enum contents contents_of(const char *path)
{
	AUTO(close_fd) int fd = file_open_regular(path);
	char start[512] = { 0 };

	if (fd < 0 || pread(fd, start, sizeof(start), 0) <= 0)
		return HOLDS_NO_RECORDING;
	/* The second is from a big-endian machine. */
	if (!memcmp(start, "PERFILE2", MAGIC_SIZE) || !memcmp(start, "2ELIFREP", MAGIC_SIZE) ||
	    callgrind_file_begins(cursor_over(start, sizeof(start))))
		return HOLDS_FOREIGN_DATA;
	/* The first chunk still tells, if the file's header is damaged. */
	if (!memcmp(start, FILE_MAGIC, MAGIC_SIZE) ||
	    !memcmp(start + sizeof(struct file_header), CHUNK_MARKER, MAGIC_SIZE))
		return HOLDS_PREC_DATA;
	return HOLDS_NO_RECORDING;
}

static bool is_an_input(const char *path, const struct report_options *options)
{
	AUTO(close_fd) int fd = file_open_regular(path);

	vector_each(input, &options->load.inputs)
		if (file_is_at(fd, *input))
			return true;
	return options->request.comparison.base && file_is_at(fd, options->request.comparison.base);
}

static bool may_be_replaced_by_copy(const struct report_options *options)
{
	AUTO(close_fd) int output = file_open_regular(options->copy.path);
	AUTO(close_fd) int input = file_open_regular(options->load.inputs.at[0]);
	enum contents contents = contents_of(options->copy.path);

	/* No earlier copy is in such a format. */
	if (contents == HOLDS_FOREIGN_DATA)
		return !options->has_default_input && is_an_input(options->copy.path, options);
	return contents == HOLDS_NO_RECORDING || !options->has_default_input ||
	       file_contents_equal(input, output) || pack_is_copy(options->copy.path);
}

static struct error *check_copy(const struct report_options *options)
{
	const char *option = options->copy.with_code ? "--pack" : "--convert";

	if (may_be_replaced_by_copy(options))
		return NULL;
	return error_new("%s is a recording, and %s would replace it with a copy of %s\n"
			 "the file after %s is the one to write: prep INPUT %s OUTPUT",
			 options->copy.path, option, options->load.inputs.at[0], option, option);
}

struct error *overwrite_guard_check(const struct report_options *options)
{
	if (options->copy.path)
		return check_copy(options);
	if (!options->output || (contents_of(options->output) == HOLDS_NO_RECORDING &&
				 !is_an_input(options->output, options)))
		return NULL;
	return error_new("%s is a recording, and -o would overwrite it\nto read it, use -i",
			 options->output);
}
