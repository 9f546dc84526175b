#include "record/skid/recorded_skid.h"

#include "record/counters/notes.h"
#include "record/skid/skid_probe.h"

static enum timer_skid measure(struct counters *counters, struct arena *strings,
			       property_vector *properties)
{
	AUTO(machine_free) struct machine machine = { 0 };
	AUTO_FREE char *evidence = NULL;

	machine_probe(counters->kernel, &machine);
	if (counters->is_traced)
		machine_use_tracer(&machine);
	enum timer_skid skid = skid_probe(&machine, &evidence);

	vector_push(properties, { PROPERTY_SKID_EVIDENCE, arena_strdup(strings, evidence) });
	if (skid == TIMER_SKID_INCONCLUSIVE)
		notes_add(&counters->notes, INCONCLUSIVE_SKID, evidence);
	return skid;
}

void recorded_skid_settle(struct counters *counters, struct arena *strings,
			  property_vector *properties)
{
	if (!streams_first_timer(&counters->streams))
		return;
	enum timer_skid skid = skid_of_this_cpu(counters->kernel);

	if (skid == TIMER_SKID_UNMEASURED && streams_want_addresses(&counters->streams))
		skid = measure(counters, strings, properties);
	vector_push(properties, { PROPERTY_SKID, timer_skid_name(skid) });
}
