/* address_space: what is mapped where in one process, or in the kernel. A zeroed one is empty. */
#pragma once

#include "common/resolver/module.h"

struct mapping {
	uint64_t start;
	uint64_t end;
	uint64_t bias;		      /* an address here, less this, is an address in the module */
	uint64_t file;		      /* a hash of the path, or 0 for anonymous memory */
	struct module *module;	      /* NULL for data */
	struct shared_object *shared; /* the memory, if other processes may map it too */
	uint64_t shared_bias;	      /* as `bias`, for an offset in that */
	uint64_t time;		      /* of its record */
	struct batch_mark mark;
	struct batch_mark image_mark;
};

struct address_space {
	VECTOR(struct mapping) mappings; /* sorted, and none overlap */
};

/* Replaces whatever was there: the kernel does not report unmapping. */
void address_space_map(struct address_space *space, struct mapping mapping);
/* Results last until the next change. */
struct mapping *address_space_find(const struct address_space *space, uint64_t address);
/* The code mapping of the binary whose static data holds `address`, which is in `home`. Either may
 * be NULL. */
struct mapping *address_space_find_image(const struct address_space *space, struct mapping *home,
					 uint64_t address);
void address_space_copy(struct address_space *to, const struct address_space *from);
