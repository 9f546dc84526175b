/* The lines that describe a part, and the totals that end it. */
#include <inttypes.h>

#include "common/base/numbers.h"
#include "common/base/text.h"
#include "format/callgrind/parser.h"

enum {
	LONGEST_EVENT_NAME = 64,
	LONGEST_PROPERTY = 4096,
};

/* The first part's holds for all. */
static void add_property(struct callgrind_file *file, const char *name, const char *value)
{
	AUTO_FREE char *shortened = must_strndup(value, LONGEST_PROPERTY);

	if (*value && !property_find(&file->properties, name))
		vector_push(&file->properties,
			    { name, string_table_intern(&file->strings, shortened) });
}

static void read_description(struct callgrind_file *file, char *text)
{
	static const struct property caches[] = {
		{ "I1-cache", "I1 cache:" },
		{ PROPERTY_D1_CACHE, "D1 cache:" },
		{ PROPERTY_LL_CACHE, "LL cache:" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(caches); i++)
		if (text_starts_with(text, caches[i].value))
			add_property(file, caches[i].name,
				     text_trim(text + strlen(caches[i].value)));
}

void parser_abandon_part(struct parser *parser)
{
	const struct part *part = &parser->part;

	if (!part->is_open || !parser->is_by_callgrind || parser->is_unfinished)
		return;
	buffer_printf(&parser->damage,
		      "%s is unfinished: its totals are missing at line %" PRIu64
		      ", as valgrind was killed or the file was cut",
		      parser->name, parser->line_number);
	if (part->summary.count && part->sums[0] < part->summary.values[0])
		buffer_printf(&parser->damage, "; %.1f%% of %s is there",
			      100.0 * (double)part->sums[0] / (double)part->summary.values[0],
			      parser->file->events.at[part->events.at[0]].name);
	vector_push(&parser->damage, '\n');
	parser->is_unfinished = true;
}

static bool read_events(struct parser *parser, char *names)
{
	struct callgrind_file *file = parser->file;
	struct part *part = &parser->part;

	if (part->events.count)
		parser_abandon_part(parser);
	*part = (struct part){ .events = part->events, .is_open = true };
	part->events.count = 0;
	for (char *rest, *name = strtok_r(names, " \t", &rest); name;
	     name = strtok_r(NULL, " \t", &rest)) {
		uint32_t id = callgrind_file_event(file, name);

		if (strlen(name) > LONGEST_EVENT_NAME)
			return false;
		if (id == NO_ID) {
			id = file->events.count;
			vector_push(&file->events,
				    { string_table_intern(&file->strings, name), 0 });
		}
		if (id == MAX_EVENTS || part->events.count == MAX_EVENTS) {
			parser->refusal = error_new("%s has more than the limit of %d events",
						    parser->name, MAX_EVENTS);
			break;
		}
		vector_push(&part->events, id);
	}
	return part->events.count;
}

static bool read_positions(struct parser *parser, char *names)
{
	size_t count = 0;

	for (char *rest, *name = strtok_r(names, " \t", &rest); name;
	     name = strtok_r(NULL, " \t", &rest)) {
		if (count == MOST_POSITIONS)
			return false;
		if (!count)
			parser->has_addresses = !strcmp(name, "instr");
		parser->has_lines = !strcmp(name, "line");
		parser->position_count = ++count;
	}
	return count;
}

/* The summary is no such check: real files have one that is too low, or too high. */
static bool check_totals(struct parser *parser, const char *text)
{
	struct part *part = &parser->part;
	struct cost_line totals = { 0 };

	if (!parser_take_costs(parser, text, &totals))
		return false;
	for (size_t i = 0; i < part->events.count; i++) {
		if (totals.values[i] == part->sums[i])
			continue;
		parser_fault(parser,
			     "the total of %s is %" PRIu64 ", but its counts add up to %" PRIu64,
			     parser->file->events.at[part->events.at[i]].name, totals.values[i],
			     part->sums[i]);
		break;
	}
	memset(part->sums, 0, sizeof(part->sums));
	part->is_open = false;
	return true;
}

static bool read_id(struct parser *parser, const char *text, uint32_t *id)
{
	uint64_t number;

	if (!parse_u64(text, &number) || number > UINT32_MAX)
		return false;
	*id = number;
	parser->task_id = NO_ID;
	return true;
}

static bool check_version(struct parser *parser, const char *text)
{
	const char *rest = text;
	uint64_t major;

	if (!parser_take_number(&rest, &major))
		return false;
	if (major > 1)
		parser->refusal = error_new(
			"%s has version %.16s of callgrind's format, and this prep reads version 1",
			parser->name, text);
	return true;
}

bool parser_read_header(struct parser *parser, const char *key, char *value)
{
	parser_settle(parser);
	value = text_trim(value);
	if (parser->refusal)
		return true;
	if (!strcmp(key, "events"))
		return read_events(parser, value);
	if (!strcmp(key, "positions"))
		return read_positions(parser, value);
	if (!strcmp(key, "totals"))
		return check_totals(parser, value);
	if (!strcmp(key, "version"))
		return check_version(parser, value);
	if (!strcmp(key, "pid")) {
		add_property(parser->file, "pid", value);
		parser->task.thread = 0;
		return read_id(parser, value, &parser->task.pid);
	}
	/* These tell the files of one run from those of several. */
	if (!strcmp(key, "part") || !strcmp(key, "thread"))
		add_property(parser->file, *key == 'p' ? "part" : "thread", value);
	if (!strcmp(key, "thread"))
		return read_id(parser, value, &parser->task.thread);
	if (!strcmp(key, "summary"))
		parser_take_costs(parser, value, &parser->part.summary);
	if (!strcmp(key, "desc"))
		read_description(parser->file, value);
	if (!strcmp(key, "cmd"))
		add_property(parser->file, "command", value);
	if (!strcmp(key, "creator")) {
		add_property(parser->file, "recorder", value);
		parser->is_by_callgrind = text_starts_with(value, "callgrind-");
	}
	/* So that a cut among the next part's headers shows. */
	if (!strcmp(key, "part") && !parser->part.is_open) {
		parser->part.events.count = parser->part.summary.count = 0;
		parser->part.is_open = true;
	}
	return true;
}
