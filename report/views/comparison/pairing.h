/* pairing: the names under which the rows of one side of a comparison meet those of the other. */
#pragma once

#include "report/views/table/hist.h"

struct pairing {
	struct workspace *own;
	struct workspace *other;
	/* What the other side calls this one's main command or binary. */
	KEY_TABLE(struct {
		struct {
			const struct sort_key *key;
			const char *name;
		} key;
		const char *name;
	}) renamings;
};

/* A function with no name is known by its address, which means nothing in another build. */
bool pairing_is_by_address(const struct pairing *pairing, uint32_t function);
/* For hist_request.name_of, with a struct pairing as the context. */
const char *pairing_name(void *context, const struct sort_key *key, uint64_t id,
			 struct arena *strings);
/* The builds of a program are often app-old and app-new, whose rows would all be new or gone. */
void pairing_find_renaming(struct pairing *base, const struct sort_key *key);
