#include "report/debuginfo/languages/language.h"

#include <fnmatch.h>

#include "common/base/text.h"

static const struct language *const languages[] = { &language_c, &language_cxx, &language_rust,
						    &language_go };
static const struct language unknown;

const struct language *language_of_dwarf_code(int code)
{
	for (size_t i = 0; code && i < ARRAY_SIZE(languages); i++)
		for (size_t k = 0; k < ARRAY_SIZE(unknown.dwarf_codes); k++)
			if (languages[i]->dwarf_codes[k] == code)
				return languages[i];
	return &unknown;
}

const struct language *language_of_symbol(const char *symbol)
{
	for (size_t i = 0; i < ARRAY_SIZE(languages); i++)
		if (languages[i]->symbol_prefix &&
		    text_starts_with(symbol, languages[i]->symbol_prefix))
			return languages[i];
	return &unknown;
}

const struct language *language_of_file(const char *path)
{
	for (size_t i = 0; i < ARRAY_SIZE(languages); i++)
		if (languages[i]->file_suffix && text_ends_with(path, languages[i]->file_suffix))
			return languages[i];
	return &unknown;
}

bool language_is_of_library(const struct language *language, const char *name)
{
	for (const char *const *pattern = language->library_patterns; *pattern; pattern++)
		if (!fnmatch(*pattern, name, 0))
			return true;
	return false;
}

enum routine_role language_routine_role(const struct language *language, const char *symbol)
{
	for (const struct runtime_routine *row = language->routines; row && row->pattern; row++)
		if (!fnmatch(row->pattern, symbol, 0))
			return row->role;
	return ROUTINE_IS_PLAIN;
}

/* The older mangling of Rust has the prefix of C++. */
const struct undeclared_routine *language_undeclared_routine(const char *symbol)
{
	for (size_t i = 0; i < ARRAY_SIZE(languages); i++)
		for (const struct undeclared_routine *row = languages[i]->undeclared_routines;
		     row && row->pattern; row++)
			if (!fnmatch(row->pattern, symbol, 0))
				return row;
	return NULL;
}

bool language_handles_text(const char *symbol)
{
	for (const char *const *pattern = language_of_symbol(symbol)->text_routines; *pattern;
	     pattern++)
		if (!fnmatch(*pattern, symbol, 0))
			return true;
	return false;
}

unsigned language_type_traits(const struct language *language, const char *qualified_name)
{
	unsigned traits = 0;

	/* The partial units that dwz makes name no language, and may hold the types of any but Go.
	 */
	for (size_t i = 0; language == &unknown && i < ARRAY_SIZE(languages); i++)
		if (!languages[i]->routines)
			traits |= language_type_traits(languages[i], qualified_name);
	for (const struct library_type *type = language->library_types; type && type->name;
	     type++) {
		size_t length = strlen(type->name);

		if (!strncmp(qualified_name, type->name,
			     type->name[length - 1] == '*' ? length - 1 : length + 1))
			traits |= type->traits;
	}
	return traits;
}
