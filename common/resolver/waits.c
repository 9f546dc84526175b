#include "common/resolver/resolver_state.h"

#define LONG_WAIT (100 * NS_PER_MS)

void waits_free(struct waits *waits)
{
	vector_each(wait, &waits->threads)
		vector_free(&wait->place.frames);
	key_table_free(&waits->threads);
	vector_free(&waits->changes);
	vector_free(&waits->stack);
}

static void forget_place(struct wait_place *place)
{
	*place = (struct wait_place){ .frames = { place->frames.at, 0, place->frames.capacity } };
}

static void end_wait(struct wait *wait)
{
	wait->state = WAIT_NONE;
	wait->was_looked_at = false;
	forget_place(&wait->place);
}

static void begin_wait(struct wait *wait, uint32_t pid, enum wait_state state, uint64_t time)
{
	wait->pid = pid;
	wait->state = wait->state_seen = state;
	wait->began = wait->counted_until = time;
}

void waits_cancel(struct waits *waits, uint32_t tid)
{
	struct wait *wait = key_table_find(&waits->threads, tid);

	if (wait)
		end_wait(wait);
}

/* The idle and dying threads have no id, and a kernel thread waits for work, which costs nothing.
 */
static bool is_user_thread(const struct thread *thread)
{
	return thread->key && thread->key != UINT32_MAX && !thread->exit_time &&
	       thread->process->space.mappings.count;
}

void waits_list_threads(struct resolver *resolver, uint64_t start)
{
	const struct thread_probe *probe = &resolver->setup.threads;
	struct waits *waits = &resolver->waits;

	vector_each(thread, &resolver->tasks.threads) {
		if (!is_user_thread(thread) || key_table_find(&waits->threads, thread->key) ||
		    !probe->is_watched(probe->context, thread->process->pid, thread->key))
			continue;
		struct wait *wait = key_table_get(&waits->threads, thread->key);

		begin_wait(wait, thread->process->pid, WAIT_UNSURE, start);
		wait->cpu = MAX_CPUS;
	}
}

/* It comes just before the record of its switch. */
void waits_take_sample(struct resolver *resolver, const struct raw_sample *raw)
{
	struct thread *thread = tasks_thread(&resolver->tasks, raw->pid, raw->tid);
	struct registers registers;

	if (!is_user_thread(thread) || resolver->waits.is_paused)
		return;
	struct wait *wait = key_table_get(&resolver->waits.threads, raw->tid);

	end_wait(wait);
	wait->place.is_cut =
		!resolver_list_frames(resolver, thread->process, raw, &wait->place.frames);
	wait->place.cgroup = raw->cgroup;
	registers_read(&resolver->arch->perf, raw->user_registers,
		       raw->stream->attr.sample_regs_user, &registers);
	wait->place.is_retried =
		registers.flags_known && registers.flags & resolver->arch->resume_flag;
}

static void add_sample(struct resolver *resolver, struct thread *thread, const struct wait *wait,
		       const struct wait_place *place, enum wait_state state)
{
	const struct stream *stream = resolver->waits.stream;
	struct batch_builder *builder = &resolver->builder;
	const u64_vector *frames = &place->frames;
	bool has_stacks = resolver->setup.events->at[stream->event].flags & EVENT_HAS_STACKS;
	uint64_t values[COLUMN_COUNT] = {
		[COLUMN_CPU] = wait->cpu,
		[COLUMN_TIME] = resolver->time,
		[COLUMN_PERIOD] = resolver->time - wait->counted_until,
	};
	struct site site = {
		.stack = NO_ID,
		.caller = NO_ID,
		.task = batch_builder_task(builder, thread),
		.data_mapping = NO_ID,
		.event = stream->event + (state == WAIT_PREEMPTED),
		.mode = MODE_USER,
		.blame = place->is_retried && state == WAIT_BLOCKED ? BLAME_RETRIED
								    : BLAME_NOT_MEMORY,
		.flags = has_stacks && (place->is_cut || !frames->count) ? SITE_STACK_CUT : 0,
	};

	for (size_t left = has_stacks ? MAX(frames->count, 1) : 1; left--;) {
		struct place code = resolver_locate(resolver, thread->process, MODE_USER,
						    frames->count ? frames->at[left] : 0);

		site.location = batch_builder_location(builder, code.module, code.point);
		if (left)
			site.stack = batch_builder_frame(builder, site.stack, site.location);
		else
			site.mapping = resolver_mapping_row(resolver, code);
	}
	resolver->cut_stacks += site.flags & SITE_STACK_CUT;
	values[COLUMN_SITE] = batch_builder_site(builder, &site);
	batch_builder_add_sample(builder, values);
}

/* Up to the resolver's time. */
static void count_wait(struct resolver *resolver, struct wait *wait, bool has_ended)
{
	struct thread *thread = tasks_thread(&resolver->tasks, wait->pid, wait->key);
	bool holds = resolver->time >= wait->place.holds_from;
	const struct wait_place *place = holds ? &wait->place : &(struct wait_place){ 0 };
	struct sample_facts facts = {
		.stream = resolver->waits.stream,
		.time = resolver->time,
		.cpu = wait->cpu,
		.ip = place->frames.count ? place->frames.at[0] : 0,
		.period = resolver->time - wait->began,
		.cgroup = place->cgroup,
	};

	if (resolver->time <= wait->counted_until)
		return;
	if (!resolver_keeps(resolver, thread, &facts)) {
		resolver->dropped_here += has_ended;
		return;
	}
	add_sample(resolver, thread, wait, place, holds ? wait->state_seen : wait->state);
	wait->counted_until = resolver->time;
}

bool waits_take_switch(struct resolver *resolver, const void *record)
{
	uint16_t misc = record_header(record).misc;
	struct record_origin origin;

	if (!resolver->waits.stream || resolver->waits.is_paused)
		return true;
	if (!record_parse_origin(&resolver->parser, record, &origin))
		return false;
	if (!is_user_thread(tasks_thread(&resolver->tasks, origin.pid, origin.tid)))
		return true;
	struct wait *wait = key_table_get(&resolver->waits.threads, origin.tid);

	if (!(misc & PERF_RECORD_MISC_SWITCH_OUT)) {
		if (wait->state != WAIT_NONE)
			count_wait(resolver, wait, true);
		end_wait(wait);
		return true;
	}
	if (wait->state != WAIT_NONE)
		end_wait(wait);
	begin_wait(wait, origin.pid,
		   misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? WAIT_PREEMPTED : WAIT_BLOCKED,
		   resolver->time);
	wait->cpu = origin.cpu;
	return true;
}

static void look_at(struct resolver *resolver, struct wait *wait)
{
	const struct thread_probe *probe = &resolver->setup.threads;
	struct process *process = tasks_thread(&resolver->tasks, wait->pid, wait->key)->process;
	struct thread_glimpse seen = { .stack = &resolver->waits.stack };
	struct registers registers = { .known = BIT(resolver->arch->stack_pointer) };

	seen.stack->count = 0;
	probe->look(probe->context, wait->key, &seen);
	wait->was_looked_at = true;
	wait->place.holds_from = seen.time;
	if (wait->state == WAIT_UNSURE) {
		wait->state_seen = seen.is_blocked ? WAIT_BLOCKED : WAIT_PREEMPTED;
		wait->cpu = seen.cpu;
	}
	registers.ip = seen.ip;
	registers.values[resolver->arch->stack_pointer] = seen.sp;
	if (seen.ip)
		wait->place.is_cut = !resolver_unwind_frames(
			resolver, process, &registers,
			cursor_over(seen.stack->at, seen.stack->count), &wait->place.frames);
}

void waits_find_places(struct resolver *resolver)
{
	vector_each(wait, &resolver->waits.threads)
		if ((wait->state == WAIT_BLOCKED || wait->state == WAIT_UNSURE) &&
		    !wait->place.frames.count && !wait->was_looked_at)
			look_at(resolver, wait);
}

static bool is_due(const struct resolver *resolver, const struct wait *wait, bool is_last)
{
	bool holds = resolver->time >= wait->place.holds_from;

	/* Until it switches, a thread that was seen ready to run may be running. */
	if (wait->state == WAIT_NONE ||
	    (wait->state == WAIT_UNSURE && (!holds || wait->state_seen != WAIT_BLOCKED)))
		return false;
	return is_last || (holds && resolver->time >= wait->began + LONG_WAIT &&
			   !resolver->waits.stream->is_filtered_by_period);
}

struct error *waits_count_unfinished(struct resolver *resolver, bool is_last)
{
	struct waits *waits = &resolver->waits;

	vector_each(wait, &waits->threads) {
		if (is_due(resolver, wait, is_last))
			count_wait(resolver, wait, is_last);
		TRY(resolver_make_room(resolver));
		if (wait->state == WAIT_NONE && !wait->place.frames.count)
			vector_free(&wait->place.frames);
	}
	key_table_retain(wait, &waits->threads,
			 wait->state != WAIT_NONE || wait->place.frames.count);
	return NULL;
}

struct error *waits_apply_changes(struct resolver *resolver, uint64_t time)
{
	struct waits *waits = &resolver->waits;

	while (waits->changes.count && waits->changes.at->time <= time) {
		struct watch_change change = *waits->changes.at;

		memmove(waits->changes.at, waits->changes.at + 1,
			--waits->changes.count * sizeof(change));
		resolver->time = change.time;
		waits->is_paused = !change.starts;
		if (change.starts) {
			waits_list_threads(resolver, change.time);
			continue;
		}
		TRY(waits_count_unfinished(resolver, true));
		vector_each(wait, &waits->threads)
			vector_free(&wait->place.frames);
		key_table_clear(&waits->threads);
	}
	return NULL;
}
