/* The lines that give counts, and say whose they are. */
#include "format/callgrind/parser.h"

#include "format/callgrind/names.h"

enum {
	MOST_COUNTS = 1 << 28,
	LONGEST_PATH = 4096,
};

static const char *skip_blanks(const char *text)
{
	while (*text == ' ' || *text == '\t')
		text++;
	return text;
}

/* 16 or more if it is no digit. */
static unsigned digit_value(char character)
{
	unsigned decimal = character - '0', letter = (character | ' ') - 'a';

	return decimal < 10 ? decimal : MIN(letter, 6) + 10;
}

bool parser_take_number(const char **text, uint64_t *ret)
{
	unsigned base = (*text)[0] == '0' && (*text)[1] == 'x' ? 16 : 10;
	const char *first = *text + (base == 16 ? 2 : 0), *at = first;
	uint64_t value = 0;

	for (unsigned digit; (digit = digit_value(*at)) < base; at++)
		if (__builtin_mul_overflow(value, base, &value) ||
		    __builtin_add_overflow(value, digit, &value))
			return false;
	*ret = value;
	*text = skip_blanks(at);
	return at > first;
}

bool parser_take_costs(const struct parser *parser, const char *text, struct cost_line *ret)
{
	size_t count = 0;

	while (*text)
		if (count == parser->part.events.count ||
		    !parser_take_number(&text, &ret->values[count++]))
			return false;
	ret->count = count;
	return true;
}

static bool take_positions(const struct parser *parser, const char **text, uint64_t *positions)
{
	for (size_t i = 0; i < parser->position_count; i++) {
		char sign = **text;
		uint64_t number = 0;

		*text += sign == '+' || sign == '-' || sign == '*';
		if (sign == '*')
			*text = skip_blanks(*text);
		else if (!parser_take_number(text, &number))
			return false;
		if (sign == '-')
			number = -number;
		positions[i] =
			number +
			(sign == '+' || sign == '-' || sign == '*' ? parser->positions[i] : 0);
	}
	return true;
}

static void add_count(struct callgrind_file *file, struct callgrind_place *place, uint32_t event,
		      uint64_t value)
{
	file->events.at[event].total += value;
	each_count(count, file, place) {
		if (count->event == event) {
			count->value += value;
			return;
		}
	}
	vector_push(&file->counts, { value, event, place->last_count });
	place->last_count = file->counts.count - 1;
}

void parser_settle(struct parser *parser)
{
	struct callgrind_file *file = parser->file;
	struct callgrind_place *place = NULL;
	bool added = false;

	for (size_t i = 0; i < parser->held.count; i++) {
		uint32_t event = parser->part.events.at[i];
		uint64_t value = parser->held.values[i];

		if (!value)
			continue;
		if (value > UINT64_MAX - file->events.at[event].total) {
			parser_fault(parser, "the counts of %s add up to more than 64 bits",
				     file->events.at[event].name);
			continue;
		}
		place = place ?: key_table_add(&file->places, &added, parser->held_place.key);
		if (added)
			*place = parser->held_place;
		added = false;
		parser->part.sums[i] += value;
		add_count(file, place, event, value);
	}
	parser->held.count = 0;
	if (file->counts.count > MOST_COUNTS && !parser->refusal)
		parser->refusal = error_new("%s has more than the limit of %d distinct counts",
					    parser->name, MOST_COUNTS);
}

static struct error *refuse_without_addresses(const struct parser *parser)
{
	return error_new(
		"%s has counts for %s, and prep needs them for each instruction\n"
		"run the program again under valgrind --tool=callgrind --dump-instr=yes --cache-sim=yes",
		parser->name,
		parser->is_by_callgrind ? "source lines alone"
					: "source lines alone, as from cachegrind");
}

static void hold_place(struct parser *parser, const uint64_t *positions)
{
	if (parser->task_id == NO_ID)
		parser->task_id = key_table_intern(&parser->file->tasks, parser->task);
	parser->held_place = (struct callgrind_place){
		.key = { parser->current[NAME_OF_OBJECT], parser->current[NAME_OF_FUNCTION],
			 positions[0], parser->task_id,
			 positions[0] == parser->last_address ? parser->repeat_kind : LINE_OWN },
		.line = parser->has_lines ? positions[parser->position_count - 1] : 0,
		.last_count = NO_ID,
	};
}

bool parser_read_cost_line(struct parser *parser, const char *text)
{
	uint64_t positions[MOST_POSITIONS] = { 0 };
	enum association association = parser->association;

	parser_settle(parser);
	parser->association = ASSOCIATION_NONE;
	if (!parser->part.events.count)
		return false;
	if (!parser->has_addresses)
		parser->refusal = parser->refusal ?: refuse_without_addresses(parser);
	if (parser->is_lost)
		return true;
	if (!take_positions(parser, &text, positions) ||
	    !parser_take_costs(parser, text, &parser->held))
		return false;
	hold_place(parser, positions);
	/* Unlike its manual, callgrind never counts on from the source of a call or a jump. */
	if (!association || !parser->is_by_callgrind)
		memcpy(parser->positions, positions, sizeof(positions));
	if (association == ASSOCIATION_CALL)
		parser->held.count = 0;
	parser->last_address = positions[0];
	parser->repeat_kind = association == ASSOCIATION_CALL ? LINE_AFTER_CALL : LINE_REPEATED;
	parser->part.is_open = true;
	return true;
}

static const char *keep_name(struct parser *parser, enum name_kind kind, const char *written)
{
	AUTO_FREE char *name =
		kind == NAME_OF_FUNCTION
			? callgrind_function_name(written)
			: must_strndup(strcmp(written, "???") ? written : "", LONGEST_PATH);

	return string_table_intern(&parser->file->strings, name);
}

/* "name", "(7) name", or after that "(7)". */
static const char *take_name(struct parser *parser, enum name_kind kind, const char *text)
{
	const char *rest = text + 1;
	uint64_t id;

	if (*text != '(' || !parser_take_number(&rest, &id) || *rest != ')')
		return keep_name(parser, kind, text);
	__auto_type known = key_table_get(&parser->names[kind], id);

	rest = skip_blanks(rest + 1);
	if (!*rest && !known->name)
		parser_fault(parser, "the name %.32s was never defined", text);
	if (*rest || !known->name)
		known->name = keep_name(parser, kind, rest);
	return known->name;
}

static bool read_call(struct parser *parser, const char *text)
{
	uint64_t calls, target[MOST_POSITIONS] = { 0 };

	parser->held_place.key.kind = LINE_OWN;
	if (parser->is_lost)
		return true;
	if (!parser_take_number(&text, &calls) || !take_positions(parser, &text, target))
		return false;
	if (calls && parser->called[NAME_OF_FUNCTION])
		key_table_get(&parser->file->entries,
			      { parser->called[NAME_OF_OBJECT] ?: parser->current[NAME_OF_OBJECT],
				parser->called[NAME_OF_FUNCTION], target[0] });
	memset(parser->called, 0, sizeof(parser->called));
	parser->association = ASSOCIATION_CALL;
	return true;
}

bool parser_read_specification(struct parser *parser, const char *key, const char *value)
{
	/* Source files come from the debug info. */
	static const char *const unused[] = {
		"fl", "fi", "fe", "cfi", "cfl", "jfi", "rec", "frec"
	};

	value = skip_blanks(value);
	if (!strcmp(key, "calls"))
		return read_call(parser, value);
	if (!strcmp(key, "fn")) {
		parser->current[NAME_OF_FUNCTION] = take_name(parser, NAME_OF_FUNCTION, value);
		parser->repeat_kind = LINE_OWN;
		/* callgrind begins each function with whole positions. */
		parser->is_lost = false;
	} else if (!strcmp(key, "ob")) {
		parser->current[NAME_OF_OBJECT] = take_name(parser, NAME_OF_OBJECT, value);
	} else if (!strcmp(key, "cfn")) {
		parser->called[NAME_OF_FUNCTION] = take_name(parser, NAME_OF_FUNCTION, value);
	} else if (!strcmp(key, "cob")) {
		parser->called[NAME_OF_OBJECT] = take_name(parser, NAME_OF_OBJECT, value);
	} else if (!strcmp(key, "jump") || !strcmp(key, "jcnd")) {
		parser->association = ASSOCIATION_JUMP;
	} else if (!strcmp(key, "jfn") || !strcmp(key, "frfn")) {
		take_name(parser, NAME_OF_FUNCTION, value);
	} else {
		for (size_t i = 0; i < ARRAY_SIZE(unused); i++)
			if (!strcmp(key, unused[i]))
				return true;
		return false;
	}
	return true;
}
