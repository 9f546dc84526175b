#include "record/counters/attributes.h"

#include <time.h>

#include "common/arch/arch.h"

enum {
	/* The kernel stretches a shorter period without saying so. */
	SHORTEST_TIMER_NS = 10000,
	IBS_PERIOD_STEP = 16,
	SHORTEST_IBS_PERIOD = 144,
	/* Reaches the return address of a leaf, and of a function with a small frame. */
	TOP_OF_STACK = 128,
	/* Reaches past a few innermost functions that keep no frame pointer, as in malloc(). */
	TOP_OF_CHAIN = 512,
	LEAST_WINDOW = 16384,
	MOST_FILLS_A_SECOND = 32, /* of a ring */
};

/* Bytes a second, from all CPUs. */
#define MOST_STACK_FLOW (UINT64_C(4) << 30)

static struct perf_event_attr common_attr(const struct attribute_inputs *inputs)
{
	return (struct perf_event_attr){
		.size = sizeof(struct perf_event_attr),
		.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			       PERF_SAMPLE_CPU,
		.read_format = inputs->machine->has_lost_counts ? PERF_FORMAT_LOST : 0,
		.inherit = inputs->scope->pids.count && !inputs->scope->without_children,
		.sample_id_all = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
		.watermark = 1, /* with no size given, the reader wakes at half full */
	};
}

static bool starts_at_exec(const struct sampling_scope *scope)
{
	return scope->waits_for_exec && scope->pids.count;
}

static struct stream stream_of(struct perf_event_attr attr, enum stream_routing routing,
			       uint32_t event)
{
	return (struct stream){ attr, .routing = routing, .event = event, .load_event = NO_ID,
				.store_event = NO_ID };
}

struct stream attributes_for_tracking(const struct attribute_inputs *inputs, bool data_mappings)
{
	struct perf_event_attr attr = common_attr(inputs);

	attr.type = PERF_TYPE_SOFTWARE;
	attr.config = PERF_COUNT_SW_DUMMY;
	attr.disabled = 1;
	attr.enable_on_exec = starts_at_exec(inputs->scope);
	attr.exclude_kernel = attr.exclude_hv = 1; /* these hold back samples only */
	attr.mmap = attr.mmap2 = attr.comm = attr.comm_exec = attr.task = 1;
	attr.mmap_data = data_mappings;
	attr.ksymbol = inputs->machine->has_symbol_records && inputs->machine->samples_kernel;
	attr.build_id = inputs->machine->has_build_ids;
	return stream_of(attr, ROUTE_NOWHERE, NO_ID);
}

struct rate attributes_asked_rate(const struct attribute_inputs *inputs,
				  const struct planned_stream *planned)
{
	enum event_source source = planned->encoding.source;

	if (planned->rate.period || planned->rate.frequency)
		return planned->rate;
	if (inputs->request->period)
		return (struct rate){ .period = inputs->request->period };
	if (inputs->request->frequency)
		return (struct rate){ .frequency = inputs->request->frequency };
	if (source == SOURCE_TRACEPOINT || source == SOURCE_BREAKPOINT)
		return (struct rate){ .period = 1 };
	return (struct rate){ .frequency = inputs->machine->is_traced ? TRACED_FREQUENCY
								      : DEFAULT_FREQUENCY };
}

struct rate attributes_granted_rate(const struct attribute_inputs *inputs,
				    const struct planned_stream *planned, bool is_ibs)
{
	struct rate rate = attributes_asked_rate(inputs, planned);
	bool is_timer = planned->encoding.source == SOURCE_TIMER;
	uint64_t max_rate = inputs->machine->max_rate;

	if (is_timer)
		max_rate = MIN(max_rate, NS_PER_SECOND / SHORTEST_TIMER_NS);
	if (rate.frequency)
		rate.frequency = MIN(rate.frequency, max_rate);
	else if (is_timer)
		rate.period = MAX(rate.period, NS_PER_SECOND / max_rate);
	else if (is_ibs)
		rate.period = MAX(rate.period - rate.period % IBS_PERIOD_STEP, SHORTEST_IBS_PERIOD);
	return rate;
}

/* With a fixed period, PERF_SAMPLE_PERIOD would make a software event sample every occurrence. */
static void set_rate(struct perf_event_attr *attr, struct rate rate, bool is_timer)
{
	if (rate.period) {
		attr->sample_period = rate.period;
	} else if (is_timer) {
		attr->sample_period = NS_PER_SECOND / rate.frequency;
	} else {
		attr->freq = 1;
		attr->sample_freq = rate.frequency;
		attr->sample_type |= PERF_SAMPLE_PERIOD;
	}
}

static bool is_page_fault(const struct encoding *encoding)
{
	uint64_t config = encoding->config.words[0];

	return encoding->type == PERF_TYPE_SOFTWARE &&
	       (config == PERF_COUNT_SW_PAGE_FAULTS || config == PERF_COUNT_SW_PAGE_FAULTS_MIN ||
		config == PERF_COUNT_SW_PAGE_FAULTS_MAJ);
}

bool attributes_give_addresses(const struct attribute_inputs *inputs,
			       const struct planned_stream *planned)
{
	const struct encoding *encoding = &planned->encoding;

	return planned->samples &&
	       (inputs->request->data_addresses || encoding->role != ROLE_PLAIN ||
		encoding->source == SOURCE_BREAKPOINT || is_page_fault(encoding));
}

static void ask_for_addresses(const struct attribute_inputs *inputs,
			      const struct planned_stream *planned, struct perf_event_attr *attr)
{
	bool wanted = attributes_give_addresses(inputs, planned);

	if (planned->encoding.source == SOURCE_TIMER) {
		attr->sample_regs_user = wanted ? arch_of_host()->perf.for_addresses
						: arch_of_host()->perf.for_blame;
		if (attr->sample_regs_user && inputs->request->has_kernel_code &&
		    !attr->exclude_kernel && machine_gives_kernel_registers(inputs->machine)) {
			attr->sample_type |= PERF_SAMPLE_REGS_INTR;
			attr->sample_regs_intr = attr->sample_regs_user;
		}
		attr->exclude_idle = planned->routing == ROUTE_BY_INSTRUCTION;
		return;
	}
	if (wanted)
		attr->sample_type |= PERF_SAMPLE_ADDR;
	if (planned->encoding.role != ROLE_PLAIN ||
	    (wanted && planned->encoding.source == SOURCE_IBS))
		attr->sample_type |= PERF_SAMPLE_DATA_SRC |
				     (inputs->machine->has_weight_struct ? PERF_SAMPLE_WEIGHT_STRUCT
									 : PERF_SAMPLE_WEIGHT);
}

/* As large as the rings, and the thread that drains them, can take at the stream's rate. */
static uint32_t fitting_window(const struct machine *machine, const struct stream *stream)
{
	uint64_t rate = MAX(stream_rate(stream, UINT32_MAX), 1);
	uint64_t flow = MIN(machine->ring_limit * MOST_FILLS_A_SECOND,
			    MOST_STACK_FLOW / MAX(machine->online_cpus.count, 1));

	return MAX(MIN(flow / rate, LARGEST_STACK_COPY), LEAST_WINDOW);
}

/* The kernel's walk of the frame pointers serves beyond the window, and on other stacks. */
static void ask_for_stacks(const struct attribute_inputs *inputs, struct stream *stream)
{
	const struct sampling_request *request = inputs->request;
	struct perf_event_attr *attr = &stream->attr;

	if (request->call_graph == CALL_GRAPH_NONE)
		return;
	attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	bool is_chain = request->call_graph == CALL_GRAPH_FRAME_POINTERS;

	/* A precise sample's registers don't go with the kernel's walk. */
	if (!arch_of_host()->perf.for_addresses || (is_chain && stream_is_precise(stream)))
		return;
	stream->copies_only_top = is_chain;
	uint64_t bytes = is_chain
				 ? TOP_OF_CHAIN
				 : request->stack_bytes ?: fitting_window(inputs->machine, stream);

	attr->sample_type |= PERF_SAMPLE_STACK_USER;
	attr->sample_regs_user = arch_of_host()->perf.for_addresses;
	attr->sample_stack_user = MIN(roundup(bytes, UINT64_C(8)), LARGEST_STACK_COPY);
}

/* What memcmp() reads is known only to its caller. */
static void ask_for_caller(const struct planned_stream *planned, struct stream *stream)
{
	const struct arch *arch = arch_of_host();
	struct perf_event_attr *attr = &stream->attr;
	bool is_about_memory = attr->sample_regs_user & ~arch->perf.for_blame ||
			       planned->encoding.role != ROLE_PLAIN ||
			       is_page_fault(&planned->encoding);

	if (attr->sample_type & PERF_SAMPLE_STACK_USER || attr->exclude_user || !arch->decode ||
	    !is_about_memory)
		return;
	for (uint8_t bit = 0; bit < arch->perf.count; bit++)
		if (arch->perf.meanings[bit] == arch->stack_pointer ||
		    arch->perf.meanings[bit] == arch->frame_pointer ||
		    (arch_has_link_register(arch) &&
		     arch->perf.meanings[bit] == arch->return_column))
			attr->sample_regs_user |= BIT(bit);
	attr->sample_type |= PERF_SAMPLE_STACK_USER;
	attr->sample_stack_user = TOP_OF_STACK;
	stream->copies_only_top = true;
}

/* The means to unwind from the registers of one moment; see common/resolver/stacks.c. */
static void ask_for_matching_registers(const struct machine *machine, struct stream *stream)
{
	struct perf_event_attr *attr = &stream->attr;

	/* Any register will do to have PEBS put its own in place of all the interrupt's. */
	if (!stream->is_ibs && arch_of_host()->perf.for_blame &&
	    machine_gives_kernel_registers(machine)) {
		attr->sample_type |= PERF_SAMPLE_REGS_INTR;
		attr->sample_regs_intr = arch_of_host()->perf.for_blame;
	}
}

static void ask_for_samples(const struct attribute_inputs *inputs,
			    const struct planned_stream *planned, struct stream *stream)
{
	struct perf_event_attr *attr = &stream->attr;

	attr->sample_type |= PERF_SAMPLE_IP | (inputs->machine->is_traced ? PERF_SAMPLE_PERIOD : 0);
	set_rate(attr, attributes_granted_rate(inputs, planned, stream->is_ibs),
		 planned->encoding.source == SOURCE_TIMER);
	ask_for_addresses(inputs, planned, attr);
	ask_for_stacks(inputs, stream);
	if (attr->sample_type & PERF_SAMPLE_STACK_USER && stream_is_precise(stream))
		ask_for_matching_registers(inputs->machine, stream);
	ask_for_caller(planned, stream);
	if (attr->sample_regs_user)
		attr->sample_type |= PERF_SAMPLE_REGS_USER;
	if (planned->reads_group) {
		attr->sample_type |= PERF_SAMPLE_READ;
		attr->read_format |= PERF_FORMAT_GROUP | PERF_FORMAT_ID;
	}
}

/* An explicit k stands, for the kernel to refuse if it will. */
static void set_exclusions(const struct machine *machine, const struct modifiers *modifiers,
			   struct perf_event_attr *attr)
{
	attr->exclude_user = modifiers_exclude_user(modifiers);
	attr->exclude_kernel = modifiers_exclude_kernel(modifiers) ||
			       (!machine->samples_kernel && !modifiers->kernel);
	attr->exclude_hv = attr->exclude_user || attr->exclude_kernel;
	attr->exclude_callchain_kernel = attr->exclude_kernel;
}

/* The IBS PMU behind an event, or NULL. On AMD the kernel hands precise core events to ibs_op. */
static const struct pmu *ibs_behind(const struct pmus *pmus, const struct encoding *encoding,
				    unsigned precise)
{
	if (encoding->source == SOURCE_IBS)
		return encoding->pmu;
	return precise ? pmus_find(pmus, "ibs_op") : NULL;
}

struct stream attributes_for_stream(const struct attribute_inputs *inputs,
				    const struct planned_group *group,
				    const struct planned_stream *planned, unsigned precise)
{
	const struct pmu *ibs = ibs_behind(&inputs->machine->pmus, &planned->encoding, precise);
	struct pmu_config config = planned->encoding.config;
	struct stream stream = {
		.attr = common_attr(inputs),
		.routing = planned->routing,
		.is_ibs = ibs != NULL,
		.event = planned->event,
		.load_event = planned->load_event,
		.store_event = planned->store_event,
	};
	struct perf_event_attr *attr = &stream.attr;

	set_exclusions(inputs->machine, &planned->modifiers, attr);
	/* IBS can't exclude anything, but newer kernels filter on its behalf when asked. */
	if (ibs && attr->exclude_hv && pmu_has_field(ibs, "swfilt"))
		error_discard(pmu_set_field(ibs, "swfilt", 1, &config));
	attr->type = planned->encoding.type;
	attr->config = config.words[0];
	attr->config1 = config.words[1];
	attr->config2 = config.words[2];
	attr->bp_type = planned->encoding.breakpoint_access;
	attr->precise_ip = precise;
	if (planned == group->streams.at) {
		attr->disabled = 1;
		attr->enable_on_exec = starts_at_exec(inputs->scope) && !inputs->scope->delayed;
	}
	if (group->reads_group && !inputs->machine->inherits_group_reads)
		attr->inherit = 0;
	if (planned->samples)
		ask_for_samples(inputs, planned, &stream);
	return stream;
}

/* A wait is placed in user space, since in the kernel they all end in the scheduler. */
struct stream attributes_for_waits(const struct attribute_inputs *inputs, uint32_t first_event)
{
	struct perf_event_attr attr = common_attr(inputs);

	attr.type = PERF_TYPE_SOFTWARE;
	attr.config = PERF_COUNT_SW_CONTEXT_SWITCHES;
	attr.sample_period = 1;
	attr.context_switch = 1;
	attr.disabled = 1;
	attr.enable_on_exec = starts_at_exec(inputs->scope) && !inputs->scope->delayed;
	attr.exclude_kernel = attr.exclude_hv = !inputs->machine->samples_kernel;
	attr.exclude_idle = attr.exclude_callchain_kernel = 1;
	attr.sample_regs_user = arch_of_host()->perf.for_blame;
	attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	attr.sample_max_stack = inputs->request->call_graph == CALL_GRAPH_NONE;
	struct stream stream = stream_of(attr, ROUTE_WAITS, first_event);

	ask_for_stacks(inputs, &stream);
	if (stream.attr.sample_regs_user)
		stream.attr.sample_type |= PERF_SAMPLE_REGS_USER;
	return stream;
}

struct stream attributes_for_counting(const struct stream *sampled)
{
	struct perf_event_attr attr = sampled->attr;

	attr.sample_period = attr.freq = attr.disabled = attr.enable_on_exec = 0;
	return stream_of(attr, ROUTE_NOWHERE, NO_ID);
}
