/* readings: what facts say about one access, and which of them says most. */
#pragma once

#include "report/recovery/facts.h"

/* A fact, applied to one access. */
struct reading {
	struct spot spot;
	const char *via;
	uint32_t stride;      /* as in the fact, if the access is in an array inside the type */
	uint32_t alternative; /* the access may be this much further on instead; or 0 */
	bool by_neighbour;    /* the access lies outside the object that the fact was about */
	bool attested;
	bool in_array;
	bool is_guess;
};

/* False if the fact doesn't explain the access. */
bool fact_read(const struct fact *fact, struct access_shape shape, struct reading *ret);

enum choice {
	CHOICE_NONE,
	CHOICE_MADE,
	CHOICE_AMBIGUOUS,
};

/* Finds the reading that says most, and notes in `set` the rules that ruled out the others. */
enum choice fact_set_choose(struct fact_set *set, struct access_shape shape, struct reading *ret);
/* Whether both can be true at once, because one is part of the other. */
bool readings_agree(const struct reading *a, const struct reading *b);
