#include "common/resolver/address_space.h"

/* How many mappings may lie between a binary's code and one of its variables. */
enum {
	IMAGE_REACH = 8
};

static size_t first_ending_after(const struct address_space *space, uint64_t address)
{
	return vector_partition_point(mapping, &space->mappings, mapping->end <= address);
}

void address_space_map(struct address_space *space, struct mapping mapping)
{
	size_t first = first_ending_after(space, mapping.start), old_count = space->mappings.count;
	size_t after = vector_partition_point(old, &space->mappings, old->start < mapping.end);
	struct mapping pieces[3];
	size_t count = 0;

	if (first < after && space->mappings.at[first].start < mapping.start) {
		pieces[count] = space->mappings.at[first];
		pieces[count++].end = mapping.start;
	}
	pieces[count++] = mapping;
	if (first < after && space->mappings.at[after - 1].end > mapping.end) {
		pieces[count] = space->mappings.at[after - 1];
		pieces[count++].start = mapping.end;
	}
	vector_resize(&space->mappings, old_count - (after - first) + count);
	struct mapping *at = space->mappings.at;

	memmove(at + first + count, at + after, (old_count - after) * sizeof(*at));
	memcpy(at + first, pieces, count * sizeof(*at));
}

struct mapping *address_space_find(const struct address_space *space, uint64_t address)
{
	size_t at = first_ending_after(space, address);

	return at < space->mappings.count && space->mappings.at[at].start <= address
		       ? &space->mappings.at[at]
		       : NULL;
}

static bool image_holds(const struct mapping *code, uint64_t address)
{
	return code->module && address - code->bias >= code->module->image.start &&
	       address - code->bias < code->module->image.end;
}

struct mapping *address_space_find_image(const struct address_space *space, struct mapping *home,
					 uint64_t address)
{
	struct mapping *all = space->mappings.at;

	/* .bss is anonymous memory right behind the file's data, which mprotect() may cut up. */
	for (int i = 0;
	     i < IMAGE_REACH && home && !home->file && home > all && home[-1].end == home->start;
	     i++)
		home--;
	if (!home || !home->file)
		return NULL;
	for (ptrdiff_t step = -1; step <= 1; step += 2) {
		ptrdiff_t at = home - all;

		for (int i = 0; i < IMAGE_REACH && at >= 0 && (size_t)at < space->mappings.count &&
				all[at].file == home->file;
		     i++, at += step)
			if (image_holds(&all[at], address))
				return &all[at];
	}
	return NULL;
}

void address_space_copy(struct address_space *to, const struct address_space *from)
{
	to->mappings.count = 0;
	vector_each(mapping, &from->mappings)
		vector_push(&to->mappings, *mapping);
}
