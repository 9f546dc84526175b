#include "report/views/advice/patterns.h"

#include "common/base/numbers.h"

const struct pattern_name pattern_names[PATTERN_COUNT] = {
	[PATTERN_RANDOM] = { "random", "at random", "random accesses",
			     "use less memory, sort or batch the accesses, prefetch, or try huge pages" },
	[PATTERN_CHASE] = { "chase", "in a chase", "a dependent chase",
			    "each load waits for the last: shorten the chains, allocate in the order of the walk, or walk several at once" },
	[PATTERN_STREAM] = { "stream", "in a stream", "a stream",
			     "it is bound by bandwidth: make fewer passes, work in blocks that fit the cache, or use smaller values" },
	[PATTERN_RUNS] = { "runs", "in short runs", "short runs from random places",
			   "prefetch the start of the next run, or store the runs in the order of their use" },
	[PATTERN_SHARED] = { "shared", "", "lines that threads take from each other",
			     "prep --contention lists them" },
	[PATTERN_UNKNOWN] = { "unknown", "together", "", "" },
};

const char *patterns_whole(const struct advice *advice)
{
	enum wait_measure measure = advice->usages.measure;

	if (measure == MEASURE_TIME)
		return metric_run_name(advice->workspace);
	return measure == MEASURE_LATENCY ? "the latency of all misses" : "all counted misses";
}

static char *describe(const struct advice *advice, const struct type_usage *usage,
		      const struct found_pattern *found)
{
	const struct pattern_name *names = &pattern_names[found->pattern];
	AUTO_FREE char *size = format_byte_size(found->reach ?: usage->span);
	AUTO_VECTOR byte_buffer text = { 0 };

	buffer_printf(&text, "%s misses for %.1f%% of %s, in %s", found->subject.type,
		      found->subject.miss_percent, patterns_whole(advice), names->what);
	if (found->function && (found->reach || usage->span))
		buffer_printf(&text, " %s about %s", found->reach ? "over" : "within", size);
	if (found->function)
		buffer_printf(&text, ", most in %s", found->function);
	if (found->function && found->reach && found->reach < USUAL_L2_SIZE)
		return must_format(
			"%s\nthat would fit in L2, but other data pushes it out between uses",
			buffer_string(&text));
	return must_format("%s\n%s", buffer_string(&text), names->remedy);
}

void patterns_describe(struct advice *advice, const struct type_usage *usage,
		       struct subject subject)
{
	struct found_pattern found = { subject, .reach = usage->reach };
	double waits[PATTERN_COUNT] = { 0 };

	vector_each(visit, &usage->visits)
		waits[visit->pattern] += visit->wait;
	for (enum pattern pattern = 0; pattern < PATTERN_COUNT; pattern++)
		if (waits[pattern] > waits[found.pattern])
			found.pattern = pattern;
	if (2 * (double)contention_miss_time(advice->contention, usage->entry->root.type) >
	    usage->wait)
		found.pattern = PATTERN_SHARED;
	else if (found.pattern == PATTERN_UNKNOWN || !waits[found.pattern])
		return;
	vector_each(visit, &usage->visits)
		if (visit->pattern == found.pattern && !found.function)
			found.function = visit->function;
	found.text = describe(advice, usage, &found);
	vector_push(&advice->patterns, found);
}
