#include "report/profile/demangle.h"

#include <setjmp.h>

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>
#undef ARRAY_SIZE

#include "common/base/buffer.h"
#include "common/base/text.h"
#include "common/binary/symbol_table.h"
#include "report/profile/old_mangling.h"

/* Each back-reference can double a name, so a short symbol can stand for terabytes. */
enum {
	LONGEST_NAME = 64 << 10
};

struct demangling {
	byte_buffer name;
	jmp_buf too_long;
};

static void take_piece(const char *piece, size_t size, void *context)
{
	struct demangling *demangling = context;

	if (demangling->name.count + size > LONGEST_NAME)
		longjmp(demangling->too_long, 1);
	buffer_append(&demangling->name, piece, size);
}

/* Rust goes first, as its older symbols are also valid C++. */
static bool spell_out(const char *mangled, struct demangling *demangling)
{
	demangling->name.count = 0;
	if (setjmp(demangling->too_long))
		return false;
	if (rust_demangle_callback(mangled, DMGL_AUTO, take_piece, demangling))
		return true;
	demangling->name.count = 0;
	/* Its own limit is 1024 bytes, which templates often pass. */
	return strlen(mangled) <= LONGEST_MANGLING &&
	       cplus_demangle_v3_callback(mangled, DMGL_AUTO | DMGL_NO_RECURSE_LIMIT, take_piece,
					  demangling);
}

char *demangle(const char *symbol)
{
	if (!symbol_is_mangled(symbol))
		return must_strdup(symbol);
	size_t length = strcspn(symbol, "@");
	AUTO_FREE char *mangled = must_strndup(symbol, length);
	struct demangling demangling = { 0 };
	bool spelled = spell_out(mangled, &demangling);
	AUTO_FREE char *rewritten = spelled ? NULL : old_mangling(mangled);

	spelled = spelled || (rewritten && spell_out(rewritten, &demangling));
	AUTO_FREE char *plain = buffer_string(&demangling.name);

	if (!spelled)
		return must_strdup(symbol);
	/* The demangler drops this suffix, which would leave two functions with one name. */
	return must_format("%s%s%s", plain, strstr(mangled, ".cold") ? ".cold" : "",
			   symbol + length);
}
