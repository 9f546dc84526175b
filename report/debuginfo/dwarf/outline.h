/*
 * outline: finds the namespaces, types, functions and variables of a unit, straight from its bytes.
 * That is several times as fast as libdw's walk, and needs no lock. It only tells where values are;
 * libdw still decodes them.
 */
#pragma once

#include "common/base/vector.h"
#include "report/debuginfo/dwarf/forms.h"

enum {
	DEEPEST_OUTLINE = 256
};

enum outline_value {
	OUTLINE_NAME,
	OUTLINE_LINKAGE_NAME,
	OUTLINE_ORIGIN, /* an abstract origin or a specification */
	OUTLINE_DECLARATION,
	OUTLINE_EXTERNAL,
	OUTLINE_SIGNATURE, /* a type, or the flag of a prototype */
	OUTLINE_LOCATION,
	OUTLINE_CONSTANT,
	OUTLINE_CODE, /* a low address or ranges */
	OUTLINE_SIBLING,
	OUTLINE_VALUES,
};

struct unit_bytes {
	struct cursor dies; /* starts at the unit's header, and stands at its root */
	struct cursor abbreviations;
	struct form_sizes sizes;
};

struct outline_die {
	const uint8_t *start;
	uint16_t tag;
	bool has_children;
	const uint16_t *forms; /* for each enum outline_value; 0 if the DIE lacks it */
	const uint8_t *values[OUTLINE_VALUES];
	const struct outline_die *parent;
	struct scope *scope; /* for the caller to change; it starts as the parent's, or as NULL */
};

/* Zero it. One that is used again keeps the abbreviations that the next unit shares. */
struct outline {
	struct unit_bytes unit;
	VECTOR(struct abbreviation) abbreviations; /* by their codes */
	VECTOR(struct abbreviation_step) steps;
	struct outline_die path[DEEPEST_OUTLINE]; /* from the root to the last one given */
	size_t depth;
	struct outline_die skipped;
};

void outline_begin(struct outline *outline, struct unit_bytes unit);
/*
 * The next DIE, or NULL at the end or at damage. It lasts while its children are given. Those of
 * inlined calls and of declared functions are left out.
 */
struct outline_die *outline_next(struct outline *outline);
/* For OUTLINE_DECLARATION and OUTLINE_EXTERNAL. */
bool outline_flag(const struct outline_die *die, enum outline_value flag);
void outline_free(struct outline *outline);
