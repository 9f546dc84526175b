/*
 * ties: ranges of a struct that code treats as one block of bytes, as in
 *     memset(&p->first, 0, offsetof(struct s, rest) - offsetof(struct s, first));
 * Such code breaks if the members in the range change places.
 */
#pragma once

#include "report/debuginfo/types/layout.h"

/* What must stay the same between a member and the one before it. Packs hold these values. */
enum bond {
	BOND_NONE,
	BOND_ORDER, /* padding may be put between them */
	BOND_DISTANCE,
};

struct tie {
	uint64_t identity; /* of the struct */
	uint64_t start;
	uint64_t end;
	enum bond bond;
};

typedef VECTOR(struct tie) tie_vector;

/* Whether the file came with the system, and so is not the user's to change. */
bool path_is_of_system(const char *path);
/* Whether it is a struct whose members the user can put in another order. */
bool type_can_be_reordered(const struct type *type);

/* Whether `size` bytes from the spot include every member of its type. */
bool ties_cover_object(struct spot spot, uint64_t size);
/* For bytes that are cleared, copied or compared at once. A whole object may have any order. */
void ties_add_block(tie_vector *ties, struct spot spot, uint64_t size);
/* For bytes that are also read as another type, or by another program. */
void ties_add_overlay(tie_vector *ties, struct spot spot, uint64_t size);
/* Lowers the ties from index `first` on to BOND_ORDER. */
void ties_loosen(tie_vector *ties, size_t first);
/*
 * For a variable with these first bytes. Its initialiser may have no names, so the members up to
 * the last that isn't zero must stay.
 */
void ties_add_initial_value(tie_vector *ties, const struct type *type, const uint8_t *bytes,
			    size_t size);
/*
 * For the structs that begin alike, by which C code imitates inheritance: one that has all the
 * members of another and then more, and the alternatives of a union. Sorts `types`.
 */
void ties_add_shared_starts(tie_vector *ties, type_vector *types);
/* Sorts them and joins those that overlap. */
void ties_merge(tie_vector *ties);
