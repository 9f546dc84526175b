/*
 * A line that is written, and that threads on different CPUs use at the same time, misses however
 * hot it is. Threads that take turns, as under one big lock, pass each line on only once a turn.
 */
#include "report/profile/misses/evidence.h"

/* Threads whose ticks alternate within that run at the same time. A time slice is longer. */
#define MOMENT (3 * NS_PER_MS)

enum {
	/* A line that is written once, to set it up, is still read-only. */
	MOST_SAMPLES_TO_A_WRITE = 200,
	/* With fewer, a line is judged by the other lines of its instruction. */
	ENOUGH_CHANGES = 5,
	/* After that many samples with no change, a fight for the line is over. */
	LONGEST_LULL = 100,
	/* How many pairs' worth those have in its share of changes. */
	PRIOR_PAIRS = 4,
};

/* Of the pairs of samples that follow each other on a line. */
struct turns {
	uint32_t pairs;
	uint32_t changes; /* from a thread that is running on another CPU */
};

struct shared_line {
	uint64_t key;
	const struct sampled_access *last;
	uint32_t samples;
	uint32_t writes;
	uint32_t lull; /* samples since the last change */
	struct turns turns;
};

struct link {
	uint32_t line;
	bool is_in_lull;
	struct turns turn; /* the pair that ends at this access, if any */
};

typedef KEY_TABLE(struct shared_line) line_table;

/* `latest` has the time of each thread's last access before this one. */
static struct turns turn_between(const struct sampled_access *before,
				 const struct sampled_access *access, const uint64_t *latest)
{
	uint64_t own = latest[access->thread];

	if (!before || access->time - own > MAX(MOMENT, 3ULL * access->period))
		return (struct turns){ 0 };
	return (struct turns){ 1, before->cpu != access->cpu && before->thread != access->thread &&
					  latest[before->thread] >= own };
}

static void follow_lines(const struct evidence_window *window, line_table *lines,
			 struct link *links)
{
	AUTO_FREE uint64_t *latest = must_calloc(window->threads.count, sizeof(*latest));

	key_table_reserve(lines, window->accesses.count);
	vector_each(access, &window->accesses) {
		if (access->line) {
			struct shared_line *line = key_table_get(lines, access->line);
			struct turns turn = turn_between(line->last, access, latest);

			line->lull = turn.changes ? 0 : line->lull + 1;
			links[access - window->accesses.at] =
				(struct link){ line - lines->at, line->lull > LONGEST_LULL, turn };
			line->turns.pairs += turn.pairs;
			line->turns.changes += turn.changes;
			line->samples++;
			line->writes += access->stores;
			line->last = access;
		}
		latest[access->thread] = access->time;
	}
}

static bool is_written(const struct shared_line *line)
{
	return line->writes * MOST_SAMPLES_TO_A_WRITE >= line->samples;
}

static float contention_of(const struct shared_line *line, struct turns usual)
{
	float changes = is_written(line) ? line->turns.changes : 0;
	float prior = (float)usual.changes / (usual.pairs + PRIOR_PAIRS);

	/* Stores seldom stall, so a busy writer may have only a few of the line's samples. */
	if (changes >= ENOUGH_CHANGES)
		return ramp(changes / line->turns.pairs, 0.01F, 0.03F);
	return ramp((changes + PRIOR_PAIRS * prior) / (line->turns.pairs + PRIOR_PAIRS), 0.05F,
		    0.15F);
}

void misses_from_sharing(struct evidence_window *window)
{
	size_t count = window->accesses.count;

	if (window->threads.count < 2)
		return;
	line_table lines = { 0 };
	AUTO_FREE struct link *links = must_calloc(count, sizeof(*links));
	AUTO_FREE struct turns *of_instruction =
		must_calloc(window->instructions.count, sizeof(*of_instruction));

	follow_lines(window, &lines, links);
	for (size_t i = 0; i < count; i++) {
		struct turns *turns = &of_instruction[window->accesses.at[i].instruction];

		turns->pairs += links[i].turn.pairs;
		turns->changes += links[i].turn.changes && is_written(&lines.at[links[i].line]);
	}
	for (size_t i = 0; i < count; i++) {
		struct sampled_access *access = &window->accesses.at[i];
		struct turns usual = of_instruction[access->instruction];

		if (!access->line || !usual.changes || links[i].is_in_lull)
			continue;
		float contention = contention_of(&lines.at[links[i].line], usual);

		access->is_contended = contention > access->miss;
		access->miss = MAX(access->miss, contention);
	}
	key_table_free(&lines);
	evidence_add_up(window);
}
