#include "common/base/numbers.h"
#include "common/resolver/resolver_state.h"

#define KEEP_EXITED_FOR NS_PER_SECOND
#define SWEEP_EVERY (10 * NS_PER_SECOND)

enum {
	GROUP_SIZE = 16,
	READ_AHEAD = 1024, /* bytes */
};

/* Until the stacks' ends are found, records pile up too fast to stop and read kallsyms. */
static bool must_start_promptly(const struct resolver *resolver)
{
	bool samples_kernel = false;

	vector_each(stream, resolver->setup.streams)
		samples_kernel |= stream != resolver->waits.stream && !stream->attr.exclude_kernel;
	return samples_kernel && resolver->setup.stack_ends && resolver->waits.stream &&
	       stream_unwinds(resolver->waits.stream);
}

static enum skid skid_of_timer(const struct arch *arch, const property_vector *properties)
{
	switch (timer_skid_named(property_find(properties, PROPERTY_SKID)) ?: arch->usual_skid) {
	case TIMER_SKID_NEXT:
		return SKID_INTERRUPT;
	case TIMER_SKID_STALLED:
		return SKID_AT_STALL;
	default:
		/* With no decoder, the better reason to give is the lack of code. */
		return arch->decode ? SKID_UNKNOWN : SKID_INTERRUPT;
	}
}

struct resolver *resolver_create(const struct resolver_setup *setup)
{
	struct resolver *resolver = NEW(struct resolver);

	resolver->setup = *setup;
	resolver->arch = arch_named(property_find(setup->properties, "arch"));
	resolver->has_mixed_ibs_walks =
		parse_kernel_release(property_find(setup->properties, "kernel") ?: "") <
		KERNEL_RELEASE(5, 19);
	resolver->timer_skid = skid_of_timer(resolver->arch, setup->properties);
	resolver->wants_addresses = streams_want_addresses(setup->streams);
	vector_each(stream, setup->streams)
		if (stream->routing == ROUTE_WAITS)
			resolver->waits.stream = stream;
	resolver->first_timer = streams_first_timer(setup->streams);
	record_parser_init(&resolver->parser, setup->streams);
	module_store_init(&resolver->modules, setup->binaries);
	resolver->kernel.store = &resolver->modules;
	resolver->memo = (struct site_memo){ .arch = resolver->arch,
					     .by_function = setup->savings.only_functions };
	resolver->builder.columns = ALL_COLUMNS & ~setup->savings.no_columns;
	batch_builder_forget(&resolver->builder);
	if (must_start_promptly(resolver))
		kernel_space_find(&resolver->kernel, 0, resolver->round);
	return resolver;
}

void resolver_destroy(struct resolver *resolver)
{
	if (!resolver)
		return;
	record_parser_free(&resolver->parser);
	record_queue_free(&resolver->queue);
	tasks_free(&resolver->tasks);
	shared_memory_free(&resolver->shared);
	kernel_space_free(&resolver->kernel);
	module_store_free(&resolver->modules);
	batch_builder_free(&resolver->builder);
	key_table_free(&resolver->readings);
	waits_free(&resolver->waits);
	site_memo_free(&resolver->memo);
	free(resolver->jit_dump_fault);
	free(resolver);
}

void resolver_add_record(struct resolver *resolver, const void *record)
{
	uint32_t type = record_header(record).type;
	struct mapping_record mapping;

	/* By the time that its turn comes, the process and its file may be gone. */
	if (type == PERF_RECORD_MMAP2 &&
	    record_parse_mapping(&resolver->parser, record, &mapping) && mapping.executable &&
	    !mapping.in_kernel && mapping.pid)
		module_store_get(&resolver->modules, &mapping);
	record_queue_add(&resolver->queue, record_time(&resolver->parser, record), record,
			 type != PERF_RECORD_SAMPLE || !resolver->setup.savings.no_order);
}

void resolver_adopt(struct resolver *resolver, void *memory)
{
	record_queue_adopt(&resolver->queue, memory);
}

void resolver_add_records(struct resolver *resolver, byte_buffer records)
{
	for (size_t at = 0; at < records.count; at += record_header(records.at + at).size) {
		/* Another core wrote them, and each size must be read to find the next. */
		__builtin_prefetch(records.at + MIN(at + READ_AHEAD, records.count));
		resolver_add_record(resolver, records.at + at);
	}
	resolver_adopt(resolver, records.at);
}

void resolver_take_news(struct resolver *resolver, const struct recorder_news *news)
{
	if (news->waits_end != resolver->news.waits_end)
		vector_push(&resolver->waits.changes, { news->waits_end, .starts = false });
	if (news->waits_start != resolver->news.waits_start) {
		vector_push(&resolver->waits.changes, { news->waits_start, .starts = true });
		/* At once, as resolving may lag, and a look after the end proves nothing. */
		if (resolver->waits.changes.count == 1) {
			waits_list_threads(resolver, news->waits_start);
			waits_find_places(resolver);
		}
	}
	resolver->news = *news;
	resolver->queue.latest = MAX(resolver->queue.latest, news->time);
}

struct resolver_counts resolver_counts(const struct resolver *resolver)
{
	enum cut_cause usual = CUT_BY_CODE;

	for (enum cut_cause cause = 0; cause < CUT_CAUSES; cause++)
		if (resolver->cuts_by_cause[cause] > resolver->cuts_by_cause[usual])
			usual = cause;
	return (struct resolver_counts){
		.usual_cut = usual,
		.samples = resolver->samples_before + resolver->builder.batch.sample_count,
		.lost = MAX(resolver->lost_in_rings + resolver->news.lost_at_end,
			    resolver->news.lost) +
			resolver->lost_in_hardware,
		.throttles = resolver->throttles,
		.dropped = resolver->dropped_here + resolver->news.dropped,
		.sampled_time = resolver->sampled_time,
		.untracked = resolver->untracked,
		.cut_stacks = resolver->cut_stacks,
		.malformed = resolver->malformed,
	};
}

/* The first and last batches have every property; the rest, only what their samples need. */
static void describe_recording(const struct resolver *resolver, struct batch *batch, bool in_full)
{
	struct resolver_counts counts = resolver_counts(resolver);

	vector_push(&batch->totals,
		    {
			    .samples_before = resolver->samples_before,
			    .lost = counts.lost,
			    .throttles = counts.throttles,
			    .dropped = counts.dropped,
			    .command_time = resolver->news.command_time,
			    .sampled_time = MIN(counts.sampled_time, resolver->news.command_time),
		    });
	vector_each(event, resolver->setup.events)
		vector_push(&batch->events, *event);
	vector_each(property, resolver->setup.properties)
		if (in_full || !strcmp(property->name, "host") || !strcmp(property->name, "arch"))
			vector_push(&batch->properties, *property);
	vector_each(property, &resolver->news.last_properties)
		vector_push(&batch->properties, *property);
	if (resolver->jit_dump_fault)
		vector_push(&batch->properties,
			    { PROPERTY_JIT_DUMP_FAULT, resolver->jit_dump_fault });
}

/* Keeps memory flat over a long run. Tells whether modules were marked, and are to be swept. */
static bool forget_the_past(struct resolver *resolver)
{
	if (resolver->time > KEEP_EXITED_FOR && !resolver->setup.keeps_exited)
		tasks_forget_exited(&resolver->tasks, resolver->time - KEEP_EXITED_FOR);
	if (resolver->time < resolver->last_sweep + SWEEP_EVERY)
		return false;
	resolver->last_sweep = resolver->time;
	const struct process *last = NULL;

	vector_each(thread, &resolver->tasks.threads) {
		if (thread->process == last)
			continue;
		last = thread->process;
		if (last->program.module)
			last->program.module->in_use = true;
		if (last->jit)
			last->jit->in_use = true;
		vector_each(mapping, &last->space.mappings)
			if (mapping->module)
				mapping->module->in_use = true;
	}
	kernel_space_mark_in_use(&resolver->kernel);
	return true;
}

static struct error *pass_excerpts_on(struct resolver *resolver)
{
	const struct batch_sink *sink = &resolver->setup.sink;

	for (;;) {
		AUTO(excerpt_free) struct excerpt excerpt = { 0 };

		if (!kernel_space_next_excerpt(&resolver->kernel, &excerpt) &&
		    !resolver_next_jit_excerpt(resolver, &excerpt))
			return NULL;
		TRY(sink->take_excerpt ? sink->take_excerpt(sink->context, &excerpt) : NULL);
	}
}

static struct error *pass_batch_on(struct resolver *resolver, bool is_last)
{
	struct batch *batch = &resolver->builder.batch;
	bool sweeping = forget_the_past(resolver);

	resolver_add_late_names(resolver, is_last, sweeping);
	TRY(pass_excerpts_on(resolver));
	batch_builder_finish(&resolver->builder);
	describe_recording(resolver, batch, is_last || !resolver->batches++);
	resolver->samples_before += batch->sample_count;
	struct error *error =
		resolver->setup.sink.take(resolver->setup.sink.context, batch, is_last);

	batch_clear(batch);
	if (batch_builder_has_grown(&resolver->builder)) {
		batch_builder_forget(&resolver->builder);
		site_memo_forget(&resolver->memo);
	}
	if (sweeping)
		module_store_sweep(&resolver->modules);
	return error;
}

struct error *resolver_make_room(struct resolver *resolver)
{
	return batch_builder_is_full(&resolver->builder) ? pass_batch_on(resolver, false) : NULL;
}

static inline struct error *move_time(struct resolver *resolver, uint64_t time)
{
	TRY(resolver->waits.changes.count ? waits_apply_changes(resolver, time) : NULL);
	resolver->time = time;
	return NULL;
}

/* Parses all before it resolves any, so that their waits for memory overlap. */
static struct error *resolve_group(struct resolver *resolver, const struct queued_record *group,
				   size_t count)
{
	const struct sample_amender *amender = &resolver->setup.amender;
	struct raw_sample samples[GROUP_SIZE];
	bool is_sample[GROUP_SIZE];

	for (size_t i = 0; i < count; i++)
		is_sample[i] = record_header(group[i].record).type == PERF_RECORD_SAMPLE &&
			       resolver_expect_sample(resolver, group[i].record, &samples[i]);
	for (size_t i = 0; i < count; i++) {
		TRY(move_time(resolver, group[i].time));
		if (is_sample[i] &&
		    (!amender->amend || amender->amend(amender->context, &samples[i])))
			resolver_take_sample(resolver, &samples[i]);
		else if (record_header(group[i].record).type == PERF_RECORD_SAMPLE ||
			 !resolver_take_side_band(resolver, group[i].record))
			resolver->malformed++;
		TRY(resolver_make_room(resolver));
	}
	return NULL;
}

static struct error *resolve_due(struct resolver *resolver, bool is_last)
{
	size_t due = record_queue_end_round(&resolver->queue, is_last);
	const struct queued_record *all = resolver->queue.waiting.at;

	resolver->round++;
	for (size_t first = 0, end; first < due; first = end) {
		end = MIN(first + GROUP_SIZE, due);
		/* In time order, the records of many rings are far apart in memory. */
		for (size_t next = end; next < MIN(end + GROUP_SIZE, due); next++)
			__builtin_prefetch(all[next].record);
		TRY(resolve_group(resolver, all + first, end - first));
	}
	record_queue_drop(&resolver->queue, due);
	return move_time(resolver, MIN(resolver->queue.resolved_until, resolver->queue.latest));
}

struct error *resolver_end_round(struct resolver *resolver)
{
	TRY(resolve_due(resolver, false));
	waits_find_places(resolver);
	return NULL;
}

struct error *resolver_flush(struct resolver *resolver)
{
	TRY(waits_count_unfinished(resolver, false));
	return pass_batch_on(resolver, false);
}

struct error *resolver_finish(struct resolver *resolver)
{
	TRY(resolve_due(resolver, true));
	TRY(waits_count_unfinished(resolver, true));
	return pass_batch_on(resolver, true);
}
