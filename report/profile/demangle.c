#include "report/profile/demangle.h"

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>
#undef ARRAY_SIZE

#include "common/base/cleanup.h"
#include "common/base/text.h"

char *demangle(const char *symbol)
{
	if (!text_starts_with(symbol, "_Z") && !text_starts_with(symbol, "_R"))
		return must_strdup(symbol);
	size_t length = strcspn(symbol, "@");
	AUTO_FREE char *mangled = must_strndup(symbol, length);
	AUTO_FREE char *plain = cplus_demangle(mangled, DMGL_AUTO);

	if (!plain)
		return must_strdup(symbol);
	/* The demangler drops this suffix, which would leave two functions with one name. */
	return must_format("%s%s%s", plain, strstr(mangled, ".cold") ? ".cold" : "",
			   symbol + length);
}
