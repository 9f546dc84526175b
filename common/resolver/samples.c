/* Resolves a sample: whose it is, where it was, what to blame, and which event it counts for. */
#include <linux/hw_breakpoint.h>

#include "common/resolver/resolver_state.h"

struct resolving {
	struct resolver *resolver;
	const struct raw_sample *raw;
	struct process *process;
	struct site site;
	struct verdict verdict;
	struct registers registers;
	uint64_t bias;
	bool is_dropped;
};

static enum cpu_mode mode_of(uint16_t misc)
{
	switch (misc & PERF_RECORD_MISC_CPUMODE_MASK) {
	case PERF_RECORD_MISC_USER:
		return MODE_USER;
	case PERF_RECORD_MISC_KERNEL:
		return MODE_KERNEL;
	case PERF_RECORD_MISC_CPUMODE_UNKNOWN:
		return MODE_UNKNOWN;
	default:
		return MODE_GUEST;
	}
}

static bool is_page_fault(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE && (attr->config == PERF_COUNT_SW_PAGE_FAULTS ||
						    attr->config == PERF_COUNT_SW_PAGE_FAULTS_MIN ||
						    attr->config == PERF_COUNT_SW_PAGE_FAULTS_MAJ);
}

static enum skid skid_of(const struct resolving *r)
{
	const struct raw_sample *raw = r->raw;
	const struct perf_event_attr *attr = &raw->stream->attr;

	switch (attr->type) {
	case PERF_TYPE_SOFTWARE:
		if (stream_is_timer(raw->stream))
			return r->resolver->timer_skid;
		return is_page_fault(attr) ? SKID_NONE : SKID_UNKNOWN;
	case PERF_TYPE_BREAKPOINT:
		return attr->bp_type == HW_BREAKPOINT_X || r->resolver->arch->watchpoint_traps_first
			       ? SKID_NONE
			       : SKID_ONE_INSTRUCTION;
	case PERF_TYPE_TRACEPOINT:
		return SKID_UNKNOWN;
	default:
		if (raw->misc & PERF_RECORD_MISC_EXACT_IP)
			return SKID_NONE;
		if (attr->precise_ip != 1 || raw->stream->is_ibs)
			return SKID_UNKNOWN;
		return raw->address ? SKID_ONE_INSTRUCTION : SKID_INTERRUPT;
	}
}

/* Tracepoints and the like always fire at the same few places, which aren't worth a listing. */
static bool tells_of_code(const struct resolving *r)
{
	uint32_t type = r->raw->stream->attr.type;

	return stream_is_timer(r->raw->stream) || skid_of(r) != SKID_UNKNOWN ||
	       (type != PERF_TYPE_SOFTWARE && type != PERF_TYPE_TRACEPOINT);
}

static struct verdict blame_instruction(struct resolving *r, struct place place)
{
	enum skid skid = skid_of(r);

	if (skid == SKID_UNKNOWN || r->resolver->setup.savings.only_functions)
		return (struct verdict){ .blame = BLAME_IMPRECISE };
	if (skid == SKID_NONE) {
		/* A fault on the instruction's own bytes says nothing about its operands. */
		bool fetching = is_page_fault(&r->raw->stream->attr) &&
				r->raw->address - r->raw->ip < MAX_INSTRUCTION_LENGTH;

		return (struct verdict){ .blame = fetching ? BLAME_NOT_MEMORY : BLAME_EXACT };
	}
	return step_back(module_plan(place.module, place.point, r->resolver->timer_skid), skid,
			 &r->registers);
}

static inline void add_sample(struct resolver *resolver, const struct raw_sample *raw,
			      uint32_t site, uint64_t period, uint64_t address, uint64_t stand_in)
{
	uint64_t values[COLUMN_COUNT] = {
		[COLUMN_SITE] = site,
		[COLUMN_CPU] = raw->cpu,
		[COLUMN_TIME] = raw->time,
		[COLUMN_PERIOD] = period,
		[COLUMN_ADDRESS] = address,
		[COLUMN_WEIGHT] = raw->weight,
		[COLUMN_DATA_SOURCE] = raw->data_source,
		[COLUMN_STAND_IN] = stand_in,
	};

	batch_builder_add_sample(&resolver->builder, values);
}

static bool computes_addresses(const struct resolving *r)
{
	return r->resolver->wants_addresses &&
	       r->registers.known & BIT(r->resolver->arch->convention->result);
}

static uint64_t stand_in_of(const struct resolving *r)
{
	return computes_addresses(r) ? verdict_stand_in(r->verdict, &r->registers, r->bias) : 0;
}

static uint32_t data_mapping_row(const struct resolving *r, uint64_t address)
{
	struct batch_builder *builder = &r->resolver->builder;
	struct mapping *image;

	if (is_kernel_address(address)) {
		image = kernel_space_find_image(&r->resolver->kernel, address);
	} else {
		struct mapping *home = address_space_find(&r->process->space, address);

		if (home && home->shared)
			return batch_builder_shared(builder, home);
		image = address_space_find_image(&r->process->space, home, address);
	}
	return image ? batch_builder_image(builder, image) : NO_ID;
}

static void emit(struct resolving *r, uint32_t event, uint64_t period, uint64_t address)
{
	struct batch_builder *builder = &r->resolver->builder;

	if (event == NO_ID)
		return;
	r->site.event = event;
	r->site.data_mapping = address ? data_mapping_row(r, address) : NO_ID;
	r->resolver->cut_stacks += r->site.flags & SITE_STACK_CUT;
	add_sample(r->resolver, r->raw, batch_builder_site(builder, &r->site), period, address,
		   address ? 0 : stand_in_of(r));
}

static uint64_t address_of(const struct resolving *r, enum access access)
{
	if (r->raw->address || !computes_addresses(r))
		return r->raw->address;
	return verdict_address(r->verdict, access, &r->registers, r->bias);
}

static void route_by_access(struct resolving *r, unsigned access, uint64_t period)
{
	const struct stream *stream = r->raw->stream;
	bool loads = access & ACCESS_LOAD && stream->load_event != NO_ID;
	bool stores = access & ACCESS_STORE && stream->store_event != NO_ID;

	if (loads)
		emit(r, stream->load_event, period, address_of(r, ACCESS_LOAD));
	if (stores)
		emit(r, stream->store_event, period, address_of(r, ACCESS_STORE));
	if (!loads && !stores && stream->routing == ROUTE_BY_INSTRUCTION)
		emit(r, stream->event, period, 0);
}

static void route(struct resolving *r, uint64_t period)
{
	uint64_t operation = r->raw->data_source >> PERF_MEM_OP_SHIFT;

	switch (r->raw->stream->routing) {
	case ROUTE_TO_EVENT:
		emit(r, r->raw->stream->event, period, address_of(r, ACCESS_LOAD));
		break;
	case ROUTE_BY_INSTRUCTION:
		route_by_access(r, r->verdict.access, period);
		break;
	case ROUTE_BY_DATA_SOURCE:
		route_by_access(r,
				(operation & PERF_MEM_OP_LOAD ? ACCESS_LOAD : 0) |
					(operation & PERF_MEM_OP_STORE ? ACCESS_STORE : 0),
				period);
		break;
	case ROUTE_NOWHERE:
	case ROUTE_WAITS:
		break;
	}
}

/* With :S, the leader's sample stands for what each member has counted since the last one. */
static void route_counts(struct resolving *r)
{
	struct cursor counts = r->raw->counts;
	uint64_t id, value;

	for (int i = 0; i < MAX_EVENTS / 2 && raw_sample_next_count(r->raw, &counts, &id, &value);
	     i++) {
		const struct stream *stream =
			id ? record_parser_stream(&r->resolver->parser, id) : r->raw->stream;
		struct counter_reading *last =
			key_table_get(&r->resolver->readings,
				      { id, r->raw->stream->attr.inherit ? r->raw->tid : 0 });
		/* A count that falls belongs to a new thread with an old tid. */
		uint64_t period = value >= last->value ? value - last->value : value;

		last->value = value;
		if (r->is_dropped)
			continue;
		if (period && stream == r->raw->stream) {
			route(r, period);
		} else if (period && stream && stream->routing == ROUTE_TO_EVENT) {
			struct resolving member = *r;

			member.verdict = (struct verdict){ .blame = BLAME_IMPRECISE };
			member.site.blame = BLAME_IMPRECISE;
			member.site.flags &= SITE_STACK_CUT;
			member.site.blame_offset = 0;
			emit(&member, stream->event, period, 0);
		}
	}
}

bool resolver_keeps(struct resolver *resolver, const struct thread *thread,
		    struct sample_facts *facts)
{
	const struct sample_filter *filter = &resolver->setup.filter;

	facts->comm = thread->comm;
	facts->pid = thread->process->pid;
	facts->tid = thread->key;
	facts->parent_pid = thread->process->parent_pid;
	return !facts->stream->is_filtered || filter->keeps(filter->context, facts);
}

static bool passes_filter(const struct resolving *r, const struct thread *thread)
{
	struct sample_facts facts = {
		.stream = r->raw->stream,
		.cpu = r->raw->cpu,
		.time = r->raw->time,
		.ip = r->raw->ip,
		.address = address_of(r, ACCESS_LOAD) ?: address_of(r, ACCESS_STORE),
		.period = r->raw->period,
		.cgroup = r->raw->cgroup,
		.in_kernel = raw_sample_in_kernel(r->raw),
	};

	return resolver_keeps(r->resolver, thread, &facts);
}

/* A stack that was unwound names the caller already. */
static bool needs_caller(const struct resolving *r)
{
	const struct instruction *blamed = r->verdict.instruction;
	bool is_access = blamed ? r->verdict.access && !(blamed->flags & INSTRUCTION_STACK_ACCESS)
				: r->verdict.blame == BLAME_EXACT;

	return r->site.mode == MODE_USER && is_access && cursor_left(&r->raw->user_stack) &&
	       (r->site.stack == NO_ID || r->raw->stream->copies_only_top);
}

/* Only now do the sample's names get into the batch. */
static void describe_site(struct resolving *r, struct thread *thread, struct place place)
{
	struct resolver *resolver = r->resolver;
	struct batch_builder *builder = &resolver->builder;

	r->site = (struct site){
		.stack = NO_ID,
		.caller = NO_ID,
		.location = batch_builder_location(builder, place.module, place.point),
		.task = batch_builder_task(builder, thread),
		.mapping = resolver_mapping_row(resolver, place),
		.blame_offset = r->verdict.instruction
					? r->verdict.instruction->address - place.point->key
					: 0,
		.mode = mode_of(r->raw->misc),
		.blame = r->verdict.blame,
		.flags = r->verdict.site_flags && computes_addresses(r) &&
					 skid_of(r) != SKID_ONE_INSTRUCTION
				 ? r->verdict.site_flags
				 : 0,
	};
	if (r->site.mode == MODE_KERNEL && tells_of_code(r))
		kernel_space_keep_code(&resolver->kernel, place.module, place.point);
	if (!resolver->setup.savings.no_stacks && stream_has_stacks(r->raw->stream))
		resolver_find_stack(resolver, thread->process, r->raw, &r->site);
	if (needs_caller(r))
		r->site.caller = resolver_find_caller(resolver, thread->process, r->raw);
}

/* Whether samples that differ only in their time, CPU, period and flags have the same site. */
static bool site_is_settled(const struct resolving *r, struct place place)
{
	const struct resolver *resolver = r->resolver;
	const struct stream *stream = r->raw->stream;

	if ((stream_has_stacks(stream) && !resolver->setup.savings.no_stacks) ||
	    stream->routing != ROUTE_TO_EVENT || stream->event == NO_ID || stream->is_filtered ||
	    r->raw->address || r->site.data_mapping != NO_ID ||
	    (cursor_left(&r->raw->user_stack) && !resolver->memo.by_function))
		return false;
	if (resolver->memo.by_function)
		return true;
	/* A module may come or go with no record of it. */
	if (r->site.mode == MODE_KERNEL)
		return place.module == resolver->kernel.image &&
		       !(stream->attr.sample_regs_intr & ~resolver->arch->perf.for_blame);
	return r->site.mode == MODE_USER && !resolver->waits.stream &&
	       !(stream->attr.sample_regs_user & ~resolver->arch->perf.for_blame);
}

static void remember_site(struct resolving *r, struct place place)
{
	struct resolver *resolver = r->resolver;
	const struct module_function *function = &place.module->functions.at[place.point->function];
	struct address_range code = { r->raw->ip, r->raw->ip + 1 };

	if (resolver->memo.by_function && function->end)
		code = (struct address_range){ MAX(function->key + r->bias, place.mapping->start),
					       MIN(function->end + r->bias, place.mapping->end) };
	site_memo_keep(&resolver->memo, r->raw, code, step_back_flags_that_count(place.point->plan),
		       batch_builder_site(&resolver->builder, &r->site));
}

static void resolve_sample(struct resolver *resolver, const struct raw_sample *raw)
{
	/* A thread that is all but gone has lost its own id. */
	struct thread *thread = tasks_thread(&resolver->tasks, raw->pid,
					     raw->tid == UINT32_MAX ? raw->pid : raw->tid);
	enum cpu_mode mode = mode_of(raw->misc);
	/* The kernel reports an exit, and no more mappings, when a thread runs a setuid program. */
	bool is_untracked = mode == MODE_USER && thread->exit_time && raw->time > thread->exit_time;
	struct place place = resolver_locate(resolver, thread->process,
					     is_untracked ? MODE_UNKNOWN : mode, raw->ip);
	struct resolving r;

	if (is_untracked)
		thread->exit_time = raw->time;
	resolver->untracked +=
		is_untracked || (mode == MODE_USER && !thread->process->space.mappings.count);
	if (resolver->setup.savings.only_functions)
		place.point = module_stand_in(place.module, place.point);
	r.resolver = resolver;
	r.raw = raw;
	r.process = thread->process;
	r.bias = place.mapping ? place.mapping->bias : 0;
	if (mode == MODE_KERNEL)
		registers_read(&resolver->arch->perf, raw->interrupt_registers,
			       raw->stream->attr.sample_regs_intr, &r.registers);
	else
		registers_read(&resolver->arch->perf,
			       mode == MODE_USER ? raw->user_registers : NULL,
			       raw->stream->attr.sample_regs_user, &r.registers);
	/* But for the flags, they may be the interrupt's; see stacks.c. */
	if (stream_is_precise(raw->stream) &&
	    (raw->stream->is_ibs || !(raw->stream->attr.sample_type & PERF_SAMPLE_REGS_INTR)))
		r.registers.known = 0;
	r.verdict = blame_instruction(&r, place);
	r.is_dropped = raw->stream->is_filtered && !passes_filter(&r, thread);
	resolver->dropped_here += r.is_dropped;
	if (mode == MODE_USER && resolver->waits.stream)
		waits_cancel(&resolver->waits, raw->tid);
	if (!r.is_dropped)
		describe_site(&r, thread, place);
	if (raw->stream->attr.sample_type & PERF_SAMPLE_READ) {
		route_counts(&r);
	} else if (!r.is_dropped) {
		route(&r, raw->period);
		if (place.mapping && !place.module->jit && site_is_settled(&r, place))
			remember_site(&r, place);
	}
}

bool resolver_expect_sample(const struct resolver *resolver, const void *record,
			    struct raw_sample *raw)
{
	if (!record_parse_sample(&resolver->parser, record, raw))
		return false;
	site_memo_prefetch(&resolver->memo, raw);
	return true;
}

void resolver_take_sample(struct resolver *resolver, const struct raw_sample *raw)
{
	uint32_t site = raw->address ? NO_ID : site_memo_find(&resolver->memo, raw);

	resolver->sampled_time += raw->stream == resolver->first_timer ? raw->period : 0;
	if (site != NO_ID)
		add_sample(resolver, raw, site, raw->period, 0, 0);
	else if (raw->stream->routing == ROUTE_WAITS)
		waits_take_sample(resolver, raw);
	else
		resolve_sample(resolver, raw);
}
