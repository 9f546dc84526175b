#include "format/perf/amendments.h"

#include <xxhash.h>

#include "format/perf/record_scan.h"

#define DEFERS_CALLCHAIN (BIT(38) | BIT(39)) /* defer_callchain and defer_output */
#define CONTEXT_USER_DEFERRED ((uint64_t)-640)
#define MADE_UP_TIME (UINT64_MAX << 32)

enum {
	MOST_DEFERRED_FRAMES = 510, /* the kernel keeps them in one page */
	MOST_OFF_CPU_FRAMES = 32,
};

void amendments_free(struct amendments *amendments)
{
	record_parser_free(&amendments->parser);
	key_table_free(&amendments->chains);
	key_table_free(&amendments->frame_lists);
	key_table_free(&amendments->exits);
	vector_free(&amendments->frames);
	vector_free(&amendments->execs);
}

/* As a sample has it. */
static uint32_t thread_of(const struct amendments *amendments, const void *record)
{
	struct record_origin origin;

	return record_parse_origin(&amendments->parser, record, &origin) ? origin.tid : UINT32_MAX;
}

static void gather_chain(struct amendments *amendments, const void *record, uint64_t time)
{
	struct cursor body = record_body(record);
	uint64_t cookie = cursor_u64(&body), count = cursor_u64(&body);
	const void *frames = cursor_words(&body, count);
	bool is_new;

	if (body.failed)
		return;
	uint64_t hash = XXH3_64bits(frames, 8 * count);
	struct frame_list *list = key_table_add(&amendments->frame_lists, &is_new, hash);

	if (is_new)
		*list = (struct frame_list){ hash, amendments->frames.count, count };
	for (size_t i = 0; is_new && i < count; i++)
		vector_push(&amendments->frames, word_at(frames, i));
	struct deferred_chain *chain = key_table_add(&amendments->chains, &is_new,
						     { cookie, thread_of(amendments, record) });

	/* Each event may write its own copy. If they differ, neither is believed. */
	chain->frames = is_new || chain->frames == hash ? hash : 0;
	chain->time = time;
}

static void gather_record(void *context, const void *record)
{
	struct amendments *amendments = context;
	struct perf_event_header header = record_header(record);
	struct cursor body = record_body(record);

	if (header.type > RECORD_CALLCHAIN_DEFERRED)
		return;
	uint64_t time = record_time(&amendments->parser, record);

	if (time < MADE_UP_TIME)
		amendments->last_time = MAX(amendments->last_time, time);
	if (header.type == RECORD_CALLCHAIN_DEFERRED && amendments->has_deferred) {
		gather_chain(amendments, record, time);
	} else if (header.type == PERF_RECORD_COMM && header.misc & PERF_RECORD_MISC_COMM_EXEC) {
		vector_push(&amendments->execs, { cursor_u64(&body) >> 32, time });
	} else if (header.type == PERF_RECORD_EXIT && amendments->has_off_cpu) {
		cursor_u64(&body);
		uint32_t tid = cursor_u32(&body);
		__auto_type exit = key_table_get(&amendments->exits, tid);

		exit->time = MAX(exit->time, time);
	}
}

static void free_records(void *context, void *memory)
{
	(void)context;
	free(memory);
}

static int compare_moments(const void *left, const void *right)
{
	const struct thread_moment *a = left, *b = right;

	return COMPARE(a->tid, b->tid) ?: COMPARE(a->time, b->time);
}

void amendments_gather(struct amendments *amendments, const struct perf_file *file,
		       bool wants_stacks)
{
	const char *damage = NULL; /* the readers will find it too */

	amendments->file = file;
	vector_each(stream, &file->streams) {
		amendments->has_off_cpu |= perf_file_is_off_cpu(file, stream);
		amendments->has_deferred |=
			wants_stacks && perf_attr_flags(&stream->attr) & DEFERS_CALLCHAIN;
	}
	amendments->are_needed = amendments->has_off_cpu || amendments->has_deferred;
	if (!amendments->are_needed)
		return;
	record_parser_init(&amendments->parser, &file->streams);
	error_destroy(record_scan(file, (struct record_visitor){ amendments, gather_record,
								 free_records, NULL, &damage }));
	vector_sort(&amendments->execs, compare_moments);
}

static bool execs_between(const struct amendments *amendments, uint32_t tid, uint64_t start,
			  uint64_t end)
{
	struct thread_moment from = { tid, start };
	size_t next =
		vector_partition_point(exec, &amendments->execs, compare_moments(exec, &from) <= 0);

	return next < amendments->execs.count && amendments->execs.at[next].tid == tid &&
	       amendments->execs.at[next].time <= end;
}

/* NULL if they were lost, or are those of the next program. */
static const struct frame_list *find_frames(const struct amendments *amendments,
					    const struct raw_sample *sample, uint64_t cookie)
{
	const struct deferred_chain *chain =
		key_table_find(&amendments->chains, { cookie, sample->tid });

	if (!chain || execs_between(amendments, sample->tid, sample->time, chain->time))
		return NULL;
	return key_table_find(&amendments->frame_lists, chain->frames);
}

static void join_deferred_frames(const struct amendments *amendments, struct raw_sample *sample,
				 u64_vector *joined)
{
	size_t marker = raw_sample_find_context(sample, CONTEXT_USER_DEFERRED);

	if (marker == sample->callchain_length)
		return;
	const struct frame_list *list =
		marker + 1 < sample->callchain_length
			? find_frames(amendments, sample, word_at(sample->callchain, marker + 1))
			: NULL;
	size_t count = list ? list->count : 0;

	joined->count = 0;
	for (size_t i = 0; i < marker; i++)
		vector_push(joined, word_at(sample->callchain, i));
	vector_push(joined, PERF_CONTEXT_USER);
	for (size_t i = 0; i < count; i++)
		vector_push(joined, amendments->frames.at[list->first + i]);
	sample->callchain = joined->at;
	sample->callchain_length = joined->count;
	sample->is_callchain_cut = !count || count >= MOST_DEFERRED_FRAMES;
}

/* From perf 6.16 on. Before, these were the sample's own fields. */
static bool read_off_cpu_payload(struct raw_sample *sample)
{
	struct cursor in = sample->payload;

	sample->pid = cursor_u32(&in);
	sample->tid = cursor_u32(&in);
	sample->period = cursor_u64(&in);
	sample->callchain_length = cursor_u64(&in);
	sample->callchain = cursor_words(&in, sample->callchain_length);
	sample->ip = !in.failed && sample->callchain_length > 1 ? word_at(sample->callchain, 1) : 0;
	sample->misc = PERF_RECORD_MISC_USER;
	return !in.failed;
}

static bool amend_off_cpu(const struct amendments *amendments, struct raw_sample *sample)
{
	if (sample->stream->has_stacks_in_payload && !read_off_cpu_payload(sample))
		return false;
	/* The first entry is a marker. */
	sample->is_callchain_cut = sample->callchain_length <= 1 ||
				   sample->callchain_length == MOST_OFF_CPU_FRAMES + 1;
	if (sample->time >= MADE_UP_TIME) {
		__auto_type exit = key_table_find(&amendments->exits, sample->tid);

		sample->time = exit ? exit->time : amendments->last_time;
	}
	return true;
}

bool amendments_apply(const struct amendments *amendments, struct raw_sample *sample,
		      u64_vector *scratch)
{
	if (perf_file_is_off_cpu(amendments->file, sample->stream))
		return amend_off_cpu(amendments, sample);
	if (amendments->has_deferred)
		join_deferred_frames(amendments, sample, scratch);
	return true;
}
