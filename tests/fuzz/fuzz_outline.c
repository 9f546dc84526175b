/* The length of the abbreviations, those, and then a unit's DIEs. */
#include "report/debuginfo/dwarf/outline.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(outline_free) struct outline outline = { 0 };
	struct cursor in = cursor_over(data, size);
	size_t length = cursor_u16(&in);
	struct cursor abbreviations = cursor_over(in.at, MIN(length, cursor_left(&in)));

	cursor_bytes(&in, length);
	const uint8_t *last = in.at;
	size_t offset_size;
	struct cursor dies = take_contribution(&in, &offset_size);

	cursor_bytes(&dies, 4 + offset_size); /* the rest of a header of DWARF 5 */
	outline_begin(&outline,
		      (struct unit_bytes){ dies, abbreviations, { offset_size, 8, offset_size } });
	for (const struct outline_die *die; (die = outline_next(&outline)); last = die->start) {
		REQUIRE(die->start > last && die->start < dies.end);
		REQUIRE(die->parent->start < die->start);
		for (int value = 0; value < OUTLINE_VALUES; value++)
			if (die->forms[value] && form_size(die->forms[value], outline.unit.sizes))
				REQUIRE(die->values[value] > die->start &&
					die->values[value] < dies.end);
	}
	return 0;
}
