#include "report/recovery/owners.h"

#include "common/base/text.h"
#include "report/profile/demangle.h"

struct owner {
	const struct type *type;
	const char *member;
};

static bool is_named_like(const char *name, const char *const *prefixes)
{
	const char *space = strchr(name, ' ');

	if (space && text_starts_with(space, " (anonymous"))
		return false;
	for (; space && *prefixes; prefixes++)
		if (text_starts_with(space + 1, *prefixes))
			return true;
	return false;
}

/* Rust names its slices and tuples by their syntax. */
static bool is_of_library(const char *name)
{
	return is_named_like(name,
			     (const char *const[]){ "std::", "__gnu_cxx::", "core::", "alloc::",
						    "hashbrown::", "&", "*", "(", NULL });
}

static bool is_tuple(const char *name)
{
	return is_named_like(name,
			     (const char *const[]){ "std::pair<", "std::__1::pair<", "(", NULL });
}

bool owners_is_private(const char *name)
{
	return is_of_library(name) && !is_tuple(name);
}

static bool is_anonymous(const struct type *type)
{
	const char *space = strchr(type->name, ' ');

	return space && text_starts_with(space, " (anonymous") &&
	       !text_starts_with(space, " (anonymous namespace");
}

/*
 * The innermost struct of the program's own says most: entry.key, and not _Alloc_hider._M_p. Where
 * there is none, it is the pair that tells a key from its value, or else the outermost struct.
 */
static bool says_more(const struct type *inner, const struct type *outer)
{
	/* Go's slices and strings have no name that marks them. */
	if (inner->is_sequence)
		return false;
	/* A wrapper of just the pointer is not the struct that anyone thinks of. */
	if (inner->size <= sizeof(uint64_t))
		return is_of_library(outer->name) && !is_of_library(inner->name);
	return !is_of_library(inner->name) || (is_of_library(outer->name) && is_tuple(inner->name));
}

static struct owner find_owner(struct spot spot, struct owner owner)
{
	AUTO_VECTOR member_hit_vector hits = { 0 };

	layout_members_hit(spot, (struct access_shape){ .size = 8, .value_class = CLASS_INTEGER },
			   &hits);
	if (!hits.count)
		return owner;
	const struct member *member = hits.at->member;

	if (!member->is_base && (!owner.member || says_more(spot.type, owner.type))) {
		owner.member = *member->name ? member->name : NULL;
		if (!owner.type || !is_anonymous(spot.type))
			owner.type = spot.type;
	}
	return find_owner(hits.at->spot, owner);
}

/* Takes `name`. */
static const char *keep(const struct recovery_context *context, char *name)
{
	AUTO_FREE char *taken = name;
	HOLD_LOCK(context->lock);

	return string_table_intern(context->strings, taken);
}

static const char *name_of(const struct recovery_context *context, struct owner owner)
{
	return keep(context, must_format("%s.%s", owner.type->name, owner.member));
}

const char *owners_name(const struct recovery_context *context, const struct reading *reading,
			const struct loaded_pointer *pointer)
{
	const struct type *pointee = type_element(pointer->pointee);
	struct owner owner = pointer->owner ? find_owner(reading->spot, (struct owner){ 0 })
					    : (struct owner){ 0 };
	bool is_link = !owner.member || type_same(reading->spot.type, pointee);

	/* A bucket or a link only leads on through the container that was entered. */
	if (type_is_aggregate(pointee) && is_link && reading->via)
		return reading->via;
	/* So does a library's own struct that lies behind a pointer, such as a hash table's node.
	 */
	if (owner.member && reading->via && owners_is_private(owner.type->name))
		return reading->via;
	return owner.member ? name_of(context, owner) : NULL;
}

const char *owners_name_table(const struct recovery_context *context, const char *kind,
			      const struct symbol *function)
{
	AUTO_FREE char *name = function && *function->name ? demangle(function->name) : NULL;

	return keep(context, must_format("%s table of %s", kind, name ?: "a function"));
}

static bool declares(const struct type *type, const char *via)
{
	return text_starts_with(via, type->name) && via[strlen(type->name)] == '.';
}

/* The member that holds the struct which declares `via`, or points to it; or NULL. */
static const char *holder_of(const struct recovery_context *context, const struct reading *reading,
			     const char *via)
{
	struct owner owner = { 0 };

	for (struct spot spot = reading->spot;
	     !declares(spot.type, via) && !owners_is_private(spot.type->name);) {
		AUTO_VECTOR member_hit_vector hits = { 0 };

		layout_members_hit(spot, (struct access_shape){ .size = 1 }, &hits);
		if (hits.count != 1)
			return NULL;
		if (*hits.at->member->name && !hits.at->member->is_base)
			owner = (struct owner){ spot.type, hits.at->member->name };
		spot = hits.at->spot;
	}
	return owner.member ? name_of(context, owner) : reading->via;
}

const char *owners_extend(const struct recovery_context *context, const char *via,
			  const struct reading *container)
{
	const char *holder = container->alternative ? NULL : holder_of(context, container, via);

	if (!holder || holder == via || owners_is_private(holder))
		return via;
	return owners_is_private(via) ? holder
				      : keep(context, must_format("%s of %s", via, holder));
}
