#include "report/views/members/member_search.h"

#include "report/profile/names.h"

member_search member_search_for(const char *name, bool has_member)
{
	member_search search = { 0 };

	vector_push(&search, { type_search_for(name), NULL });
	for (const char *dot = name; has_member && (dot = strchr(dot, '.')); dot++) {
		AUTO_FREE char *type = must_strndup(name, dot - name);

		vector_push(&search, { type_search_for(type), dot + 1 });
	}
	return search;
}

void member_search_free(member_search *search)
{
	vector_each(reading, search)
		type_search_free(&reading->type);
	vector_free(search);
}

/* Base classes and anonymous members are no part of a path. The caller frees it. */
static char *path_to(const char *outer, const struct member *member)
{
	if (!*member->name || member->is_base)
		return must_strdup(outer);
	return must_format("%s%s%s", outer, *outer ? "." : "", member->name);
}

static bool touches_path(const char *wanted, const char *outer, struct spot spot,
			 struct access_shape shape)
{
	AUTO_VECTOR member_hit_vector hits = { 0 };

	layout_members_hit(spot, shape, &hits);
	vector_each(hit, &hits) {
		AUTO_FREE char *path = path_to(outer, hit->member);

		if (name_matches(wanted, path) || touches_path(wanted, path, hit->spot, shape))
			return true;
	}
	return false;
}

static bool touches(struct member_reading *reading, struct spot spot, struct access_shape shape)
{
	AUTO_VECTOR member_hit_vector hits = { 0 };

	if (type_search_matches(&reading->type, spot.type, spot.type->name) &&
	    (!reading->path || touches_path(reading->path, "", spot, shape)))
		return true;
	layout_members_hit(spot, shape, &hits);
	vector_each(hit, &hits)
		if (type_is_aggregate(hit->spot.type) && touches(reading, hit->spot, shape))
			return true;
	return false;
}

bool member_search_matches(member_search *search, const struct typed_access *access)
{
	struct spot other = access->spot;

	other.offset += access->alternative;
	vector_each(reading, search)
		if (other.type && (touches(reading, access->spot, access->shape) ||
				   (access->alternative && touches(reading, other, access->shape))))
			return true;
	return false;
}

static bool has_path(const char *wanted, const char *outer, const struct type *type)
{
	for (size_t i = 0; i < type->member_count; i++) {
		AUTO_FREE char *path = path_to(outer, &type->members[i]);

		if (name_matches(wanted, path) ||
		    has_path(wanted, path, type_element(type->members[i].type)))
			return true;
	}
	return false;
}

bool member_search_ask_binaries(member_search *search, const struct catalog *catalog,
				struct code_index *code)
{
	bool is_declared = false;

	vector_each(reading, search) {
		type_search_ask_binaries(&reading->type, catalog, code);
		vector_each(known, &reading->type.types)
			is_declared |= !reading->path || has_path(reading->path, "", known->type);
	}
	return is_declared;
}
