#include "report/cli/overwrite_guard.h"

#include "common/base/files.h"
#include "report/cli/inputs.h"
#include "report/export/pack.h"

static bool is_an_input(const char *path, const struct report_options *options)
{
	AUTO(close_fd) int fd = file_open_regular(path);

	vector_each(input, &options->load.inputs)
		if (file_is_at(fd, *input))
			return true;
	vector_each(base, &options->request.comparison.bases)
		if (file_is_at(fd, *base))
			return true;
	return false;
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
