#include "report/views/annotation/jump_arrows.h"

#include "common/base/numbers.h"

enum {
	MOST_LANES = 4,
	LONGEST_ARROW = 48, /* in instructions shown; the eye can't follow one beyond a screen */
};

/* All the near jumps to one instruction share a lane. */
struct arrow {
	uint32_t key; /* the target */
	uint32_t first, last;
	u32_vector jumps;
};

typedef KEY_TABLE(struct arrow) arrow_table;

static void find_arrows(const struct annotation *annotation, arrow_table *found)
{
	const struct annotated_instruction *all = annotation->instructions.at;
	AUTO_FREE int *rows = must_calloc(annotation->instructions.count, sizeof(*rows));

	for (size_t i = 1; i < annotation->instructions.count; i++)
		rows[i] = rows[i - 1] + !all[i].is_cold;
	for (uint32_t from = 0; from < annotation->instructions.count; from++) {
		uint32_t to = all[from].jumps_to;
		bool added;

		if (to == NO_ID || to == from || all[from].is_cold || all[to].is_cold ||
		    abs(rows[to] - rows[from]) > LONGEST_ARROW)
			continue;
		struct arrow *arrow = key_table_add(found, &added, to);

		arrow->first = MIN(added ? to : arrow->first, from);
		arrow->last = MAX(to, from);
		vector_push(&arrow->jumps, from);
	}
}

/* The shorter go first, and so lie inside the longer. */
static int compare_lengths(const void *left, const void *right)
{
	const struct arrow *a = left, *b = right;

	return COMPARE(a->last - a->first, b->last - b->first) ?: COMPARE(a->key, b->key);
}

static void give_lane(struct jump_arrows *arrows, const struct arrow *arrow)
{
	struct arrow_crossing *crossings = arrows->crossings.at;
	unsigned taken = 0;

	for (size_t i = arrow->first; i <= arrow->last + 1; i++)
		taken |= crossings[i].above;
	size_t lane = __builtin_ctz(~taken);

	if (lane == MOST_LANES)
		return;
	for (size_t i = arrow->first + 1; i <= arrow->last; i++)
		crossings[i].above |= BIT(lane);
	vector_each(from, &arrow->jumps)
		crossings[*from].starts = BIT(lane);
	crossings[arrow->key].ends = BIT(lane);
	arrows->lane_count = MAX(arrows->lane_count, lane + 1);
}

void jump_arrows_init(struct jump_arrows *arrows, const struct annotation *annotation)
{
	arrow_table found = { 0 };

	*arrows = (struct jump_arrows){ .annotation = annotation };
	for (size_t i = 0; i <= annotation->instructions.count; i++)
		vector_push(&arrows->crossings, { 0 });
	find_arrows(annotation, &found);
	vector_sort(&found, compare_lengths);
	vector_each(arrow, &found) {
		give_lane(arrows, arrow);
		vector_free(&arrow->jumps);
	}
	key_table_free(&found);
	vector_each(at, &annotation->instructions)
		if (at->is_jump_target || at->jumps_to != NO_ID)
			arrows->width = 1 + arrows->lane_count + ARROW_HEAD_WIDTH;
}

void jump_arrows_free(struct jump_arrows *arrows)
{
	vector_free(&arrows->crossings);
}

static size_t column_of(const struct jump_arrows *arrows, size_t lane)
{
	return arrows->width - ARROW_HEAD_WIDTH - 1 - lane;
}

size_t jump_arrows_column(const struct jump_arrows *arrows, size_t index)
{
	uint8_t starts = arrows->crossings.at[index].starts;

	return starts ? column_of(arrows, __builtin_ctz(starts)) : 0;
}

void jump_arrows_put_above(const struct jump_arrows *arrows, size_t index, byte_buffer *line)
{
	char *gutter = memset(buffer_extend(line, arrows->width), ' ', arrows->width);

	for (size_t lane = 0; lane < arrows->lane_count; lane++)
		if (arrows->crossings.at[index].above & BIT(lane))
			gutter[column_of(arrows, lane)] = '|';
}

void jump_arrows_draw_end(const struct jump_arrows *arrows, char *gutter, size_t column,
			  char corner, bool is_head)
{
	gutter[column] = corner;
	while (++column < arrows->width)
		if (!strchr(",`+>", gutter[column]))
			gutter[column] = '-';
	if (is_head)
		gutter[arrows->width - 1] = '>';
}

void jump_arrows_put(const struct jump_arrows *arrows, size_t index, byte_buffer *line)
{
	const struct annotated_instruction *at = &arrows->annotation->instructions.at[index];
	const struct arrow_crossing *own = &arrows->crossings.at[index];

	if (!arrows->width)
		return;
	jump_arrows_put_above(arrows, index, line);
	char *gutter = line->at + line->count - arrows->width;

	for (size_t lane = 0; lane < arrows->lane_count; lane++) {
		bool goes_up = own->above & BIT(lane), goes_down = own[1].above & BIT(lane);
		char corner_from_above = goes_down ? '+' : '`';

		if ((own->starts | own->ends) & BIT(lane))
			jump_arrows_draw_end(arrows, gutter, column_of(arrows, lane),
					     goes_up ? corner_from_above : ',', false);
	}
	if (at->is_jump_target)
		gutter[arrows->width - 1] = '>';
	if (at->jumps_to != NO_ID && !own->starts)
		gutter[arrows->width - 1 - at->is_jump_target] = at->jumps_to > index ? 'v' : '^';
}
