/*
 * kernel_space: what lies where in the kernel: its own image, modules, and the code that it makes
 * as it runs, such as BPF programs. Reads the symbols at the first look-up. Its modules are the
 * store's. Zero it but for `store`.
 */
#pragma once

#include "common/binary/excerpt.h"
#include "common/resolver/address_space.h"
#include "common/resolver/module_store.h"

struct kernel_space {
	struct module_store *store;
	struct address_space listed;	/* in the list of symbols */
	struct address_space announced; /* by records, which have sizes and so come first */
	struct module *nameless;	/* for all other addresses; NULL until the first look-up */
	struct module *image;		/* or NULL */
	struct mapping data;		/* the whole image, if its end is known */
	uint64_t checked_in_round;
	uint64_t reads; /* of the list, after the first; the `time` of an announced mapping */
	VECTOR(struct module *) with_excerpts;
};

void kernel_space_free(struct kernel_space *space);
/* NULL, or without a module, for an address that is `nameless`'s. */
struct mapping *kernel_space_find(struct kernel_space *space, uint64_t address, uint64_t round);
/* The mapping of the kernel's image, if `address` is in it. */
struct mapping *kernel_space_find_image(struct kernel_space *space, uint64_t address);
/* Applies a PERF_RECORD_KSYMBOL. False if it is malformed. */
bool kernel_space_take_symbol(struct kernel_space *space, struct cursor body);
/* For module_store_sweep(). */
void kernel_space_mark_in_use(struct kernel_space *space);

/* Keeps a copy of the code round a sample, if that can't be read later. */
void kernel_space_keep_code(struct kernel_space *space, struct module *module,
			    const struct code_point *point);
/* Moves one module's new copies to `ret`, which the caller frees. False if there are none left. */
bool kernel_space_next_excerpt(struct kernel_space *space, struct excerpt *ret);
