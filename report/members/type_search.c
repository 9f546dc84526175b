#include "report/members/type_search.h"

#include <fnmatch.h>

static const char *without_keyword(const char *name)
{
	static const char *const keywords[] = { "struct ", "class ", "union ", "enum " };

	for (size_t i = 0; i < ARRAY_SIZE(keywords); i++)
		if (!strncasecmp(name, keywords[i], strlen(keywords[i])))
			return name + strlen(keywords[i]) + strspn(name + strlen(keywords[i]), " ");
	return name;
}

/* Tries the name, and then each tail of it that follows a namespace. */
static bool tail_matches(const char *wanted, const char *name)
{
	for (;;) {
		const char *separator = strstr(name, "::");

		if (!strcasecmp(wanted, name))
			return true;
		if (!separator || separator > name + strcspn(name, "<"))
			return false;
		name = separator + 2;
	}
}

bool type_search_matches(const char *wanted, const struct type *type, const char *label)
{
	AUTO_FREE char *copy = must_strdup(wanted);
	const char *plain = without_keyword(text_trim(copy)), *name = without_keyword(type->name);
	AUTO_FREE char *template = must_strndup(name, strcspn(name, "<"));

	if (!strcasecmp(plain, without_keyword(label)) ||
	    (type->alias && !strcasecmp(plain, type->alias)))
		return true;
	if (tail_matches(plain, name) || (type_is_aggregate(type) && tail_matches(plain, template)))
		return true;
	return type_is_aggregate(type) && strpbrk(plain, "*?") &&
	       !fnmatch(plain, name, FNM_CASEFOLD | FNM_NOESCAPE);
}

void type_search_offer(struct nearest_name *nearest, const struct type *type)
{
	nearest_name_offer(nearest, without_keyword(type->name));
}
