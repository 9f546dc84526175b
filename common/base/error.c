#include "common/base/error.h"

#include <string.h>

#include "common/base/text.h"

#define FORMAT_ARGUMENTS(format)                                                                   \
	({                                                                                         \
		va_list arguments_;                                                                \
		va_start(arguments_, format);                                                      \
		char *text_ = must_vformat(format, arguments_);                                    \
		va_end(arguments_);                                                                \
		text_;                                                                             \
	})

static struct error *with_message(struct error *error, char *message)
{
	free(error->message);
	error->message = message;
	return error;
}

struct error *error_new(const char *format, ...)
{
	return with_message(NEW(struct error), FORMAT_ARGUMENTS(format));
}

struct error *error_from_errno(int number, const char *format, ...)
{
	AUTO_FREE char *what = FORMAT_ARGUMENTS(format);
	struct error *error = error_new("%s: %s", what, strerror(number));

	error->number = number;
	return error;
}

struct error *error_hint(struct error *error, const char *format, ...)
{
	AUTO_FREE char *hint = FORMAT_ARGUMENTS(format);

	return with_message(error, must_format("%s\n%s", error->message, hint));
}

struct error *error_context(struct error *error, const char *format, ...)
{
	if (!error)
		return NULL;
	AUTO_FREE char *context = FORMAT_ARGUMENTS(format);

	return with_message(error, must_format("%s: %s", context, error->message));
}

void error_destroy(struct error *error)
{
	if (error)
		free(error->message);
	free(error);
}

bool error_discard(struct error *error)
{
	bool failed = error != NULL;

	error_destroy(error);
	return failed;
}

void tell_user(const char *program, const char *message)
{
	AUTO_FREE char *prefix = must_format("%s: ", program);

	text_print_lines(stderr, prefix, message);
}
