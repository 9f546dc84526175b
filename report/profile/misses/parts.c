/*
 * One routine may serve a small table and a large one. So the accesses of an instruction are
 * judged in two parts: those to the regions of memory where its samples crowd, and the rest.
 */
#include "report/profile/misses/evidence.h"

enum {
	/* A region is crowded if it has that many samples, and twice the instruction's mean. */
	LEAST_CROWD = 32,
};

struct region_count {
	uint64_t key; /* the instruction and the region */
	uint32_t samples;
};

struct instruction_regions {
	uint32_t regions;
	uint32_t parts[2]; /* the ids, plus one */
};

void misses_find_parts(struct evidence_window *window)
{
	KEY_TABLE(struct region_count) counts = { 0 };
	AUTO_FREE struct instruction_regions *of_instruction =
		must_calloc(window->instructions.count, sizeof(*of_instruction));

	vector_each(access, &window->accesses) {
		if (!access->line ||
		    window->instructions.at[access->instruction].placed < LEAST_CROWD)
			continue;
		/* For now, `part` is the region's place in `counts`. */
		access->part = key_table_intern(&counts, (uint64_t)access->instruction << 32 |
								 access->region);
		of_instruction[access->instruction].regions += !counts.at[access->part].samples++;
	}
	vector_each(access, &window->accesses) {
		const struct sampled_instruction *instruction =
			&window->instructions.at[access->instruction];
		struct instruction_regions *own = &of_instruction[access->instruction];

		if (!access->line)
			continue;
		uint64_t crowd = own->regions && counts.at ? counts.at[access->part].samples : 0;
		uint32_t *part = &own->parts[crowd >= LEAST_CROWD &&
					     crowd * own->regions >= 2ULL * instruction->placed];

		if (!*part) {
			vector_push(&window->parts, { instruction->kind, 0 });
			*part = window->parts.count;
		}
		access->part = *part - 1;
		window->parts.at[access->part].samples++;
	}
	key_table_free(&counts);
}
