#include "record/events/memory_sources.h"

#include <linux/perf_event.h>

#include "common/arch/arch.h"
#include "common/model/event_names.h"

#define LOADS_HELPER "mem-loads-aux"
#define COUNT_OPERATIONS "cnt_ctl"
#define LATENCY_TERM "ldlat"
/* In cycles. The 3 that sysfs suggests would spend nearly every sample on first-level hits. */
#define DEFAULT_LATENCY "30"

/* On a hybrid CPU every kind of core needs it, or the profile would have holes. */
static bool has_pebs(const struct pmus *pmus)
{
	vector_each(pmu, &pmus->all)
		if (pmu->is_core && !(pmu->max_precise && pmu_has_alias(pmu, MEM_LOADS) &&
				      pmu_has_alias(pmu, MEM_STORES)))
			return false;
	return pmus->cores > 0;
}

enum event_source memory_best_source(const struct pmus *pmus)
{
	if (has_pebs(pmus))
		return SOURCE_PEBS;
	return pmus_find(pmus, "ibs_op") ? SOURCE_IBS : SOURCE_TIMER;
}

struct error *memory_check_source(const struct pmus *pmus, enum event_source source)
{
	enum event_source best = memory_best_source(pmus);

	if (source == SOURCE_TIMER || source == best)
		return NULL;
	return error_new(
		"this machine has no %s: that needs an %s PMU, which most virtual machines hide\n"
		"use --memory-source %s",
		event_source_name(source), source == SOURCE_PEBS ? "Intel" : "AMD",
		event_source_name(best));
}

enum event_role memory_role_of(const struct typed_event *event)
{
	return event->form == FORM_NAME ? names_memory_role(event->word) : ROLE_PLAIN;
}

static struct error *encode_pebs(const struct pmu *pmu, const struct typed_event *event,
				 encoding_vector *encodings)
{
	AUTO_VECTOR term_vector terms = { 0 };

	if (memory_role_of(event) == ROLE_LOADS && pmu_has_field(pmu, LATENCY_TERM))
		vector_push(&terms, { LATENCY_TERM, DEFAULT_LATENCY });
	vector_each(term, &event->terms)
		vector_push(&terms, *term);
	return encoding_add_alias(pmu, event->word, &terms, encodings);
}

struct error *memory_encode(const struct pmus *pmus, enum event_source source,
			    const struct typed_event *event, encoding_vector *encodings)
{
	struct encoding encoding = { .source = source, .role = memory_role_of(event) };

	TRY(encoding_refuse_terms(&event->terms,
				  encoding.role == ROLE_LOADS ? LATENCY_TERM : NULL));
	if (source == SOURCE_PEBS) {
		vector_each(pmu, &pmus->all)
			if (pmu->is_core)
				TRY(encode_pebs(pmu, event, encodings));
		return NULL;
	}
	if (source == SOURCE_IBS) {
		encoding.pmu = pmus_find(pmus, "ibs_op");
		encoding.type = encoding.pmu->type;
		/* Counting cycles, the default, would favour the operations that follow a stall. */
		if (pmu_has_field(encoding.pmu, COUNT_OPERATIONS))
			TRY(pmu_set_field(encoding.pmu, COUNT_OPERATIONS, 1, &encoding.config));
	} else if (arch_of_host()->decode) {
		encoding.type = PERF_TYPE_SOFTWARE;
		encoding.config.words[0] = PERF_COUNT_SW_CPU_CLOCK;
	} else {
		return error_new(
			"memory samples need an x86-64 or arm64 machine\n"
			"use -e cpu-clock, which gives functions and lines, but no members");
	}
	vector_push(encodings, encoding);
	return NULL;
}

struct error *memory_encode_helper(const struct encoding *encoding, encoding_vector *encodings)
{
	if (encoding->source != SOURCE_PEBS || encoding->role != ROLE_LOADS ||
	    !pmu_has_alias(encoding->pmu, LOADS_HELPER))
		return NULL;
	return encoding_add_alias(encoding->pmu, LOADS_HELPER, &(term_vector){ 0 }, encodings);
}

struct error *memory_check_sharing(enum event_source source, const struct typed_event *first,
				   const struct typed_event *second)
{
	const char *remedy;

	if (memory_role_of(first) == memory_role_of(second))
		remedy = "ask for only one of them";
	else if (first->modifiers.user != second->modifiers.user ||
		 first->modifiers.kernel != second->modifiers.kernel)
		remedy = "give both the same modifiers, as in '{mem-loads,mem-stores}:u'";
	else if (first->rate.period != second->rate.period ||
		 first->rate.frequency != second->rate.frequency)
		remedy = "give both the same rate, with -F or -c";
	else
		return NULL;
	return error_new(
		"%s and %s can't differ here: the %s source takes both from one stream of samples\n%s",
		first->label, second->label, event_source_name(source), remedy);
}
