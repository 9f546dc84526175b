/* attributes: fills in each perf_event_attr, asking only for what the machine is known to allow. */
#pragma once

#include "record/counters/counters.h"
#include "record/counters/machine.h"
#include "record/events/plan.h"

struct attribute_inputs {
	const struct machine *machine;
	const struct sampling_request *request;
	const struct sampling_scope *scope;
};

/* The stream that reports forks, names and mappings. */
struct stream attributes_for_tracking(const struct attribute_inputs *inputs, bool data_mappings);
/* One of the streams of `group`, at the given precise_ip. */
struct stream attributes_for_stream(const struct attribute_inputs *inputs,
				    const struct planned_group *group,
				    const struct planned_stream *planned, unsigned precise);
/* The stream of context switches, for the two events from `first_event` on. */
struct stream attributes_for_waits(const struct attribute_inputs *inputs, uint32_t first_event);
/* A later member of the group of `sampled`, which counts the same event and takes no samples. */
struct stream attributes_for_counting(const struct stream *sampled);
/* Whether the samples of a stream are meant to carry data addresses, or the means to them. */
bool attributes_give_addresses(const struct attribute_inputs *inputs,
			       const struct planned_stream *planned);
/* The rate that the user asked for, and the nearest that the stream can have. */
struct rate attributes_asked_rate(const struct attribute_inputs *inputs,
				  const struct planned_stream *planned);
struct rate attributes_granted_rate(const struct attribute_inputs *inputs,
				    const struct planned_stream *planned, bool is_ibs);
