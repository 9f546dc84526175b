/*
 * A line that is written, and that threads on different CPUs use in turn, misses
 * however hot it is. A line that is handed over now and then has long runs of one thread's samples.
 */
#include <math.h>

#include "report/profile/misses/evidence.h"

enum {
	/* A line that is written once, to set it up, is still read-only. */
	MOST_SAMPLES_TO_A_WRITE = 100,
	/* How many pairs' worth its instruction has in a line's share of changes. */
	PRIOR_PAIRS = 4,
};

/* Of the pairs of samples that follow each other on a line. */
struct turns {
	uint32_t pairs;
	uint32_t changes; /* of thread and CPU */
};

struct shared_line {
	uint64_t key;
	const struct sampled_access *last;
	uint32_t writes;
	struct turns turns;
};

static bool changes_hands(const struct sampled_access *before, const struct sampled_access *after)
{
	return before->thread != after->thread && before->cpu != after->cpu;
}

static bool is_written(const struct shared_line *line)
{
	return line->writes * MOST_SAMPLES_TO_A_WRITE > line->turns.pairs;
}

/* Threads that run by turns, a time slice each, change hands once in twelve samples or less. */
static float contention_at(float share_of_changes)
{
	return ramp(share_of_changes, 0.08F, 0.2F);
}

void misses_from_sharing(struct evidence_window *window)
{
	size_t count = window->accesses.count;

	if (window->threads.count < 2)
		return;
	KEY_TABLE(struct shared_line) lines = { 0 };
	AUTO_FREE struct turns *of_instruction =
		must_calloc(window->instructions.count, sizeof(*of_instruction));
	AUTO_FREE struct {
		uint32_t line;
		struct turns turn;
	} *links = must_calloc(count, sizeof(*links));

	for (size_t i = 0; i < count; i++) {
		const struct sampled_access *access = &window->accesses.at[i];

		if (!access->line)
			continue;
		struct shared_line *line = key_table_get(&lines, access->line);

		links[i].line = line - lines.at;
		if (line->last)
			links[i].turn = (struct turns){ 1, changes_hands(line->last, access) };
		line->turns.pairs += links[i].turn.pairs;
		line->turns.changes += links[i].turn.changes;
		line->writes += access->stores;
		line->last = access;
	}
	for (size_t i = 0; i < count; i++) {
		struct turns *turns = &of_instruction[window->accesses.at[i].instruction];

		turns->pairs += links[i].turn.pairs;
		turns->changes += links[i].turn.changes && is_written(&lines.at[links[i].line]);
	}
	for (size_t i = 0; i < count; i++) {
		struct sampled_access *access = &window->accesses.at[i];
		struct turns usual = of_instruction[access->instruction];

		if (!access->line || !usual.changes)
			continue;
		const struct shared_line *line = &lines.at[links[i].line];
		float prior = (float)usual.changes / (usual.pairs + PRIOR_PAIRS);
		float changes = is_written(line) ? line->turns.changes : 0;
		float contention = contention_at((changes + PRIOR_PAIRS * prior) /
						 (line->turns.pairs + PRIOR_PAIRS));

		access->is_contended = contention > access->miss;
		access->miss = fmaxf(access->miss, contention);
	}
	key_table_free(&lines);
	evidence_add_up(window);
}
