#include "tests/support/fake_pmus.h"

#include <errno.h>
#include <linux/hw_breakpoint.h>

enum {
	BIG_LOADS = 0x1cd,
	LOADS_AUX = 0x8203,
	IBS_CONFIG_BITS = 1 << 16 | 1 << 19,
};

/* Sets of counters have a bit for each. */
struct memory_event {
	uint32_t config; /* 0 without PEBS */
	uint32_t counters;
};

struct core {
	enum fake_model model;
	const char *name;
	uint32_t counters;
	struct memory_event loads;
	struct memory_event stores;
	bool needs_aux;
	bool ppp_takes_counter_0;
	const char *cpus; /* on hybrid CPUs: a range */
};

static const struct core cores[] = {
	{ FAKE_VM_WITH_PMU, "cpu", .counters = 0x0f },
	{ FAKE_SKYLAKE, "cpu", .counters = 0x0f, .loads = { BIG_LOADS, 0x0f },
	  .stores = { 0x82d0, 0x0f } },
	{ FAKE_ICE_LAKE, "cpu", .counters = 0xff, .loads = { BIG_LOADS, 0xff },
	  .stores = { 0x82d0, 0x0f } },
	{ FAKE_SAPPHIRE_RAPIDS, "cpu", .counters = 0xff, .loads = { BIG_LOADS, 0xfe },
	  .stores = { 0x2cd, 0x01 }, .needs_aux = true, .ppp_takes_counter_0 = true },
	{ FAKE_ALDER_LAKE, "cpu_core", .counters = 0xff, .loads = { BIG_LOADS, 0xfe },
	  .stores = { 0x2cd, 0x01 }, .needs_aux = true, .ppp_takes_counter_0 = true,
	  .cpus = "0-1" },
	{ FAKE_ALDER_LAKE, "cpu_atom", .counters = 0x3f, .loads = { 0x5d0, 0x03 },
	  .stores = { 0x6d0, 0x3f }, .ppp_takes_counter_0 = true, .cpus = "2-3" },
	{ FAKE_ZEN4, "cpu", .counters = 0x3f },
	{ FAKE_ZEN5, "cpu", .counters = 0x3f },
};

static uint32_t type_of(const struct core *core)
{
	return strcmp(core->name, "cpu_atom") ? PERF_TYPE_RAW : FAKE_ATOM_TYPE;
}

static unsigned max_precise_of(const struct core *core)
{
	return core->loads.config ? 3 : 0;
}

static bool covers_cpu(const struct core *core, int cpu)
{
	return !core->cpus || cpu < 0 || (cpu >= core->cpus[0] - '0' && cpu <= core->cpus[2] - '0');
}

static bool is_amd(const struct fake_kernel *fake)
{
	return fake->model == FAKE_ZEN4 || fake->model == FAKE_ZEN5;
}

static void describe(const struct fake_kernel *fake, const char *pmu, const char *file,
		     const char *text)
{
	fake_write(fake, text, FAKE_PMU_FOLDER "%s/%s", pmu, file);
}

static void describe_number(const struct fake_kernel *fake, const char *pmu, const char *file,
			    unsigned number)
{
	AUTO_FREE char *text = must_format("%u", number);

	describe(fake, pmu, file, text);
}

static void describe_alias(const struct fake_kernel *fake, const struct core *core,
			   const char *file, uint32_t config, const char *rest)
{
	AUTO_FREE char *text =
		must_format("event=%#x,umask=%#x%s", config & 0xff, config >> 8, rest);

	describe(fake, core->name, file, text);
}

static void describe_core(const struct fake_kernel *fake, const struct core *core)
{
	describe_number(fake, core->name, "type", type_of(core));
	describe_number(fake, core->name, "caps/max_precise", max_precise_of(core));
	if (core->cpus)
		describe(fake, core->name, "cpus", core->cpus);
	describe(fake, core->name, "format/event",
		 is_amd(fake) ? "config:0-7,32-35" : "config:0-7");
	describe(fake, core->name, "format/umask", "config:8-15");
	describe(fake, core->name, "format/edge", "config:18");
	describe(fake, core->name, "format/inv", "config:23");
	describe(fake, core->name, "format/cmask", "config:24-31");
	describe(fake, core->name, "events/cpu-cycles", is_amd(fake) ? "event=0x76" : "event=0x3c");
	if (!is_amd(fake)) {
		describe(fake, core->name, "format/ldlat", "config1:0-15");
		describe(fake, core->name, "format/offcore_rsp", "config1:0-63");
		describe_alias(fake, core, "events/slots-issued", 0x10e, "");
		describe(fake, core->name, "events/slots-issued.scale", "2");
	}
	if (core->loads.config) {
		describe_alias(fake, core, "events/mem-loads", core->loads.config, ",ldlat=3");
		describe_alias(fake, core, "events/mem-stores", core->stores.config, "");
	}
	if (core->needs_aux)
		describe_alias(fake, core, "events/mem-loads-aux", LOADS_AUX, "");
}

void fake_pmus_describe(const struct fake_kernel *fake)
{
	describe_number(fake, "software", "type", PERF_TYPE_SOFTWARE);
	describe_number(fake, "tracepoint", "type", PERF_TYPE_TRACEPOINT);
	describe_number(fake, "breakpoint", "type", PERF_TYPE_BREAKPOINT);
	describe_number(fake, "msr", "type", FAKE_MSR_TYPE);
	describe(fake, "msr", "format/event", "config:0-63");
	describe(fake, "msr", "events/tsc", "event=0x00");
	for (size_t i = 0; i < ARRAY_SIZE(cores); i++)
		if (cores[i].model == fake->model)
			describe_core(fake, &cores[i]);
	if (is_amd(fake)) {
		describe_number(fake, "ibs_op", "type", FAKE_IBS_TYPE);
		describe(fake, "ibs_op", "format/cnt_ctl", "config:19");
		describe(fake, "ibs_op", "format/l3missonly", "config:16");
	}
	if (fake->model == FAKE_ZEN5)
		describe(fake, "ibs_op", "format/swfilt", "config2:0");
}

static bool shares_group(const struct fake_event *event, const struct fake_event *other)
{
	return other->is_open && other->leader == event->leader;
}

static bool excludes_mode(const struct perf_event_attr *attr)
{
	return attr->exclude_user || attr->exclude_kernel || attr->exclude_hv;
}

static int admit_ibs(const struct fake_kernel *fake, struct fake_event *event, uint64_t config)
{
	const struct perf_event_attr *attr = &event->attr;
	bool filters = fake->model == FAKE_ZEN5 && (attr->config2 & 1);

	event->pmu = FAKE_IBS_TYPE;
	if ((config & ~(uint64_t)IBS_CONFIG_BITS) || (excludes_mode(attr) && !filters) ||
	    attr->exclude_idle || attr->exclude_host || attr->exclude_guest)
		return EINVAL;
	if (!attr->sample_period || (event->tid >= 0 && fake->version < 602))
		return EINVAL;
	if (!attr->freq && (attr->sample_period % 16 || attr->sample_period < 144))
		return EINVAL;
	vector_each(other, &fake->events)
		if (shares_group(event, other) && other->pmu == FAKE_IBS_TYPE)
			return EINVAL;
	return 0;
}

/* Whether each of the events can have a counter of its own, leaving those that are `taken`. */
static bool can_assign(const uint32_t *choices, size_t count, uint32_t taken)
{
	if (!count)
		return true;
	for (uint32_t counter = 1; counter <= choices[0]; counter <<= 1)
		if ((choices[0] & ~taken & counter) &&
		    can_assign(choices + 1, count - 1, taken | counter))
			return true;
	return false;
}

static int check_group(const struct fake_kernel *fake, const struct core *core,
		       const struct fake_event *event)
{
	AUTO_VECTOR u32_vector choices = { 0 };
	bool has_aux = false;

	vector_push(&choices, event->counters);
	vector_each(other, &fake->events) {
		if (shares_group(event, other) && other->counters) {
			has_aux |= other->attr.config == LOADS_AUX;
			vector_push(&choices, other->counters);
		}
	}
	if (core->needs_aux && event->attr.config == core->loads.config &&
	    (event->attr.sample_type & PERF_SAMPLE_DATA_SRC) && !has_aux)
		return ENODATA;
	return can_assign(choices.at, choices.count, 0) ? 0 : EINVAL;
}

static int check_precision(const struct fake_kernel *fake, const struct core *core,
			   const struct perf_event_attr *attr)
{
	if (!attr->precise_ip)
		return 0;
	if (attr->precise_ip > max_precise_of(core))
		return EOPNOTSUPP;
	if (!attr->sample_period || (attr->precise_ip == 3 && core->ppp_takes_counter_0 &&
				     !attr->freq && attr->sample_period < 128))
		return EINVAL;
	return fake->pebs_error;
}

static int admit_core(const struct fake_kernel *fake, const struct core *core,
		      struct fake_event *event)
{
	const struct perf_event_attr *attr = &event->attr;
	bool is_raw = attr->type == type_of(core);
	int error = check_precision(fake, core, attr);

	if (!covers_cpu(core, event->cpu))
		return ENOENT;
	if (is_amd(fake) && attr->precise_ip) {
		bool is_cycles = is_raw ? attr->config == 0x76
					: attr->type == PERF_TYPE_HARDWARE && !attr->config;

		return is_cycles && attr->precise_ip <= 2 ? admit_ibs(fake, event, 0) : EOPNOTSUPP;
	}
	/* None of these CPUs counts prefetches, and the small cores don't count memory nodes. */
	if (attr->type == PERF_TYPE_HW_CACHE &&
	    ((uint8_t)(attr->config >> 8) == PERF_COUNT_HW_CACHE_OP_PREFETCH ||
	     ((uint8_t)attr->config == PERF_COUNT_HW_CACHE_NODE &&
	      type_of(core) == FAKE_ATOM_TYPE)))
		return ENOENT;
	event->pmu = type_of(core);
	event->counters = core->counters;
	if (is_raw && core->loads.config && attr->config == core->loads.config)
		event->counters = core->loads.counters;
	if (is_raw && core->stores.config && attr->config == core->stores.config)
		event->counters = core->stores.counters;
	if (attr->precise_ip == 3 && core->ppp_takes_counter_0)
		event->counters &= 1;
	return error ?: check_group(fake, core, event);
}

static int admit_breakpoint(const struct fake_kernel *fake, const struct fake_event *event)
{
	const struct perf_event_attr *attr = &event->attr;
	size_t in_use = 0;

	if (attr->bp_type == HW_BREAKPOINT_X) {
		if (attr->bp_len != sizeof(long))
			return EINVAL;
	} else if ((attr->bp_type | HW_BREAKPOINT_R) != HW_BREAKPOINT_RW ||
		   attr->bp_type == HW_BREAKPOINT_R || !attr->bp_len || attr->bp_len > 8 ||
		   !powerof2(attr->bp_len) || attr->bp_addr % attr->bp_len) {
		return EINVAL;
	}
	vector_each(other, &fake->events)
		in_use += other->is_open && other->pmu == PERF_TYPE_BREAKPOINT &&
			  other->cpu == event->cpu && other->tid == event->tid;
	return in_use < 4 ? 0 : ENOSPC;
}

static int admit_by_type(const struct fake_kernel *fake, struct fake_event *event)
{
	const struct perf_event_attr *attr = &event->attr;
	uint32_t type = attr->type;

	if (type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE)
		type = attr->config >> PERF_PMU_TYPE_SHIFT ?: PERF_TYPE_RAW;
	event->pmu = type;
	for (size_t i = 0; i < ARRAY_SIZE(cores); i++)
		if (cores[i].model == fake->model && type_of(&cores[i]) == type)
			return admit_core(fake, &cores[i], event);
	switch (type) {
	case PERF_TYPE_SOFTWARE:
		return attr->config < PERF_COUNT_SW_MAX ? 0 : ENOENT;
	case PERF_TYPE_TRACEPOINT:
		return 0;
	case PERF_TYPE_BREAKPOINT:
		return admit_breakpoint(fake, event);
	case FAKE_MSR_TYPE:
		return attr->sample_period || excludes_mode(attr) ? EINVAL : 0;
	case FAKE_IBS_TYPE:
		return is_amd(fake) ? admit_ibs(fake, event, attr->config) : ENOENT;
	default:
		return ENOENT;
	}
}

static bool is_hardware(const struct fake_event *event)
{
	return event->counters || event->pmu == FAKE_IBS_TYPE;
}

int fake_pmus_admit(const struct fake_kernel *fake, struct fake_event *event)
{
	int error = admit_by_type(fake, event);

	if (error || !is_hardware(event))
		return error;
	vector_each(other, &fake->events)
		if (shares_group(event, other) && is_hardware(other) && other->pmu != event->pmu)
			return EINVAL;
	return 0;
}

bool fake_pmus_interrupt(const struct fake_kernel *fake, const struct fake_event *event)
{
	const struct perf_event_attr *attr = &event->attr;
	bool is_precise = attr->precise_ip || event->pmu == FAKE_IBS_TYPE;

	/* Large PEBS: with a fixed period, it interrupts only after hundreds of samples. */
	if (attr->precise_ip && !is_amd(fake) && !attr->freq &&
	    (attr->watermark || !attr->wakeup_events))
		return false;
	return !is_hardware(event) ||
	       !(fake->is_silent || fake->is_crowded || (is_precise && fake->is_precise_silent));
}

uint64_t fake_pmus_data_source(const struct fake_kernel *fake, const struct fake_event *event,
			       bool is_load)
{
	bool is_filled =
		event->pmu == FAKE_IBS_TYPE && (fake->version >= 601 || fake->has_ibs_backport);

	return is_filled && is_load ? PERF_MEM_S(OP, LOAD) : PERF_MEM_S(OP, NA);
}

bool fake_pmus_give_matching_ip(const struct fake_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	/* IBS has only the interrupt's registers, whose IP begins the kernel's walk. */
	if (event->pmu == FAKE_IBS_TYPE)
		return (attr->sample_type & PERF_SAMPLE_CALLCHAIN) && !attr->exclude_callchain_user;
	return !attr->precise_ip || !is_hardware(event) ||
	       (attr->sample_type & PERF_SAMPLE_REGS_INTR);
}
