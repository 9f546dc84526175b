/* parser: the state that the readers of header lines and of body lines share. */
#pragma once

#include "format/callgrind/callgrind_file.h"

enum {
	MOST_POSITIONS = 3 /* instr, bb and line */
};

enum name_kind {
	NAME_OF_OBJECT,
	NAME_OF_FUNCTION,
	NAME_KINDS,
};

/* What the next cost line gives the source of. */
enum association {
	ASSOCIATION_NONE,
	ASSOCIATION_CALL, /* its counts are of all that the callee did */
	ASSOCIATION_JUMP,
};

/* The counts of one line, in the order of the part's events. */
struct cost_line {
	uint64_t values[MAX_EVENTS];
	size_t count;
};

/* One dump of one thread. */
struct part {
	u32_vector events;
	uint64_t sums[MAX_EVENTS];
	struct cost_line summary;
	bool is_open; /* it has begun, and its totals are yet to come */
};

struct parser {
	struct callgrind_file *file;
	const char *name; /* of the input */
	uint64_t line_number;
	struct error *refusal; /* what makes the whole file useless */
	bool is_by_callgrind;  /* which ends each part with its totals */
	byte_buffer damage;
	bool has_fault;
	bool is_unfinished;

	struct part part;
	struct callgrind_task task;
	uint32_t task_id; /* NO_ID until a cost line needs it */
	size_t position_count;
	bool has_addresses; /* as the first position */
	bool has_lines;	    /* as the last */

	KEY_TABLE(struct {
		uint64_t key;
		const char *name;
	}) names[NAME_KINDS];
	const char *current[NAME_KINDS];
	const char *called[NAME_KINDS]; /* NULL for the current one */
	uint64_t positions[MOST_POSITIONS];
	bool is_lost; /* after damage, until the next function */
	enum association association;
	uint64_t last_address;
	enum callgrind_line repeat_kind; /* what a further line for that would be */
	/* The last cost line waits here, as the line after it tells what kind it is. */
	struct callgrind_place held_place;
	struct cost_line held;
};

/* Only the first fault is told in full. */
PRINTF_LIKE(2) void parser_fault(struct parser *parser, const char *format, ...);
/* Decimal, or hexadecimal behind 0x. Moves `*text` past it, and the blanks behind it. */
bool parser_take_number(const char **text, uint64_t *ret);
/* To the end of `text`. False if there are more than the part has events. */
bool parser_take_costs(const struct parser *parser, const char *text, struct cost_line *ret);
/* Counts the line that is held. */
void parser_settle(struct parser *parser);
/* These are false for a line that makes no sense. */
bool parser_read_cost_line(struct parser *parser, const char *text);
bool parser_read_specification(struct parser *parser, const char *key, const char *value);
bool parser_read_header(struct parser *parser, const char *key, char *value);
/* For a part that ends without its totals. */
void parser_abandon_part(struct parser *parser);
