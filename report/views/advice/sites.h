/* sites: the instructions of the sampled functions that access a type, with what each waited. */
#pragma once

#include "report/views/advice/addresses.h"
#include "report/views/advice/moments.h"

struct access_site {
	struct {
		uint64_t address;
		uint32_t function;
		uint32_t subject; /* as in struct type_entry */
	} key;
	struct typed_access access;
	struct route route;
	bool is_indexed; /* somewhere in an array inside the type */
	uint32_t block;	 /* the same within a basic block; 0 if the code can't be read */
	double wait;
	uint64_t waits;		/* how many samples that was */
	struct moments moments; /* of its samples; or if it never waits, of those near it */
	uint64_t nearby;	/* the samples near it that did not wait */
	sighting_vector sightings;
	u32_vector recordings; /* those in which it waited, sorted */
};

typedef KEY_TABLE(struct access_site) access_site_table;

enum wait_measure sites_measure(const struct workspace *workspace);
double sites_wait(const struct workspace *workspace, enum wait_measure measure, size_t event,
		  struct cost cost);
uint32_t sites_recording_of(const struct workspace *workspace, const struct cell_key *key);
/* For the types in `usages`. Afterwards they are sorted by type, function, visit and address. */
struct error *sites_collect(access_site_table *sites, const struct contention *contention,
			    const struct usages *usages);
void sites_free(access_site_table *sites);
