#include "tests/support/unit.h"

#include <string.h>

void check_ok(struct error *error, const char *file, int line)
{
	if (!error)
		return;
	print_error("unexpected error: %s\n", error->message);
	_fail(file, line);
}

void check_contains(const char *text, const char *part, const char *file, int line)
{
	if (text && strstr(text, part))
		return;
	print_error("\"%s\" is not in \"%s\"\n", part, text ? text : "(nothing)");
	_fail(file, line);
}

void check_fails(struct error *error, const char *part, const char *file, int line)
{
	check_contains(error ? error->message : NULL, part, file, line);
	error_destroy(error);
}
