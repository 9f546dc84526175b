#include "report/views/members/type_search.h"

#include <fnmatch.h>

#include "common/base/text.h"
#include "report/profile/names.h"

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

struct type_search type_search_for(const char *name)
{
	char *typed = must_strdup(name);

	return (struct type_search){ typed, .name = without_keyword(text_trim(typed)) };
}

void type_search_free(struct type_search *search)
{
	free(search->typed);
	key_table_free(&search->types);
}

static bool is_called(const char *wanted, const struct type *type)
{
	const char *name = without_keyword(type->name);
	AUTO_FREE char *template = must_strndup(name, strcspn(name, "<"));

	if ((type->alias && !strcasecmp(wanted, type->alias)) || tail_matches(wanted, name))
		return true;
	return type_is_aggregate(type) && (tail_matches(wanted, template) ||
					   (name_has_wildcards(wanted) &&
					    !fnmatch(wanted, name, FNM_CASEFOLD | FNM_NOESCAPE)));
}

static void remember(struct type_search *search, const struct type *type)
{
	key_table_get(&search->types, type->identity)->type = type;
}

bool type_search_matches(struct type_search *search, const struct type *type, const char *label)
{
	if (key_table_find(&search->types, type->identity))
		return true;
	if (is_called(search->name, type))
		remember(search, type);
	else if (!strcasecmp(search->name, without_keyword(label)))
		search->matches_label = true;
	else
		return false;
	return true;
}

static bool wants_type(void *context, const char *name)
{
	const struct type_search *search = context;
	AUTO_FREE char *template = must_strndup(name, strcspn(name, "<"));

	return name_has_wildcards(search->name) || strcasestr(search->name, template);
}

static void take_type(void *context, const struct found_name *found)
{
	struct type_search *search = context;
	/* A typedef of a pointer or of an integer would stand for every one of its kind. */
	bool is_typedef = type_is_aggregate(found->type) && tail_matches(search->name, found->name);

	if (found->type->kind != TYPE_OPAQUE &&
	    (is_typedef || is_called(search->name, found->type)))
		remember(search, found->type);
}

void type_search_ask_binaries(struct type_search *search, const struct catalog *catalog,
			      struct code_index *code)
{
	for (uint32_t binary = 0; binary < catalog->binaries.count; binary++)
		code_list_names(code, binary,
				&(struct name_query){ NAMED_TYPE, search, wants_type, take_type });
}

void type_search_offer(struct nearest_name *nearest, const struct type *type)
{
	nearest_name_offer(nearest, without_keyword(type->name));
}
