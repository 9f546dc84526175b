#include "record/skid/skid_probe.h"

#include <sched.h>

#include "common/base/buffer.h"
#include "record/counters/cpu_info.h"
#include "record/skid/ticks.h"

enum {
	LINKS = 1 << 16,   /* 4 MiB, which few L2 caches hold */
	CLEAR_PERCENT = 75 /* Zen 5 gives nearly all, and an even spread would give a ninth */
};

struct link_line {
	const struct link_line *next;
	char rest[56];
};

/* A linear congruential generator of full period: one cycle, in no order that can be prefetched. */
static struct link_line *make_chain(void)
{
	struct link_line *chain = must_calloc(LINKS, sizeof(*chain));

	for (uint32_t i = 0; i < LINKS; i++)
		chain[i].next = &chain[(i * 1664525 + 1013904223) % LINKS];
	return chain;
}

static enum timer_skid judge(const struct skid_loop *loop, const u64_vector *ticks,
			     byte_buffer *evidence)
{
	size_t on_load = 0, on_next = 0;

	vector_each(tick, ticks) {
		on_load += *tick == loop->load;
		on_next += *tick == loop->next;
	}
	buffer_printf(evidence, "of %zu ticks, %zu were on a stalled load and %zu just after it",
		      ticks->count, on_load, on_next);
	if (100 * MAX(on_load, on_next) < CLEAR_PERCENT * ticks->count)
		return TIMER_SKID_INCONCLUSIVE;
	return on_load > on_next ? TIMER_SKID_STALLED : TIMER_SKID_NEXT;
}

static enum timer_skid probe_here(const struct machine *machine, const struct skid_loop *loop,
				  byte_buffer *evidence)
{
	AUTO_VECTOR u64_vector ticks = { 0 };
	AUTO(error_destroy_at)
	struct error *error = machine->is_traced ? ticks_by_ptrace(*loop, &ticks)
						 : ticks_by_timer(machine, *loop, &ticks);

	if (!error)
		return judge(loop, &ticks, evidence);
	buffer_printf(evidence, "%s", error->message);
	return TIMER_SKID_INCONCLUSIVE;
}

static bool move_to(const struct pmu *cores, const cpu_set_t *allowed)
{
	cpu_set_t wanted;

	CPU_ZERO(&wanted);
	vector_each(cpu, &cores->cpus)
		if (CPU_ISSET(*cpu, allowed))
			CPU_SET(*cpu, &wanted);
	return !sched_setaffinity(0, sizeof(wanted), &wanted);
}

/* A hybrid CPU's kinds of core must agree. Unmeasured if there are no kinds to choose from. */
static enum timer_skid probe_each_kind(const struct machine *machine, const struct skid_loop *loop,
				       byte_buffer *evidence)
{
	AUTO(pmus_free) struct pmus pmus = { 0 };
	enum timer_skid all = TIMER_SKID_UNMEASURED;
	cpu_set_t allowed;

	/* A machine that samples by ptrace lists none. */
	pmus_discover(machine->kernel->root, &pmus);
	if (pmus.cores < 2 || sched_getaffinity(0, sizeof(allowed), &allowed))
		return all;
	vector_each(pmu, &pmus.all) {
		if (!pmu->is_core || !move_to(pmu, &allowed))
			continue;
		buffer_printf(evidence, "%s%s: ", all ? "; " : "", pmu->name);
		enum timer_skid own = probe_here(machine, loop, evidence);

		all = !all || own == all ? own : TIMER_SKID_INCONCLUSIVE;
	}
	sched_setaffinity(0, sizeof(allowed), &allowed);
	return all;
}

enum timer_skid skid_probe(const struct machine *machine, char **evidence)
{
	if (!arch_of_host()->run_skid_loop) {
		*evidence = must_strdup("prec has no probe for this architecture");
		return TIMER_SKID_INCONCLUSIVE;
	}
	AUTO_FREE struct link_line *chain = make_chain();
	AUTO_VECTOR byte_buffer text = { 0 };
	struct skid_loop loop = { .link = chain };

	arch_of_host()->run_skid_loop(&loop, 1);
	enum timer_skid skid =
		probe_each_kind(machine, &loop, &text) ?: probe_here(machine, &loop, &text);

	*evidence = must_strdup(buffer_string(&text));
	return skid;
}

enum timer_skid skid_of_this_cpu(const struct kernel *kernel)
{
	AUTO_FREE char *info = cpu_info_read(kernel->root);
	AUTO_FREE char *vendor = cpu_info_field(info, "vendor_id");
	AUTO_FREE char *family = cpu_info_field(info, "cpu family");
	AUTO_FREE char *model = cpu_info_field(info, "model");
	AUTO_FREE char *cpu_id = must_format("%s,%s,%s", vendor, family, model);

	return timer_skid_of_cpu(arch_of_host(), cpu_id);
}
