/*
 * plan: lays typed events out as the columns of a report and the groups of streams that feed
 * them. An event may need several streams (hybrid CPUs) or share one (IBS and the timer source).
 * Opens nothing. A plan points into the typed events and the PMUs that it was made from.
 */
#pragma once

#include "common/resolver/stream.h"
#include "record/events/encoding.h"

enum {
	MOST_EVENTS = 64
};

struct planned_stream {
	const char *label; /* for messages */
	struct encoding encoding;
	struct modifiers modifiers;
	struct rate rate; /* its own, if it has one */
	bool samples;	  /* if not, it only counts */
	bool reads_group; /* its samples carry the counts of its group */
	/* It should get the highest precise_ip in this range that opens. */
	uint8_t least_precise;
	uint8_t most_precise;
	/* As in struct stream. */
	enum stream_routing routing;
	uint32_t event;
	uint32_t load_event;
	uint32_t store_event;
};

struct planned_group {
	VECTOR(struct planned_stream) streams; /* the first one leads */
	const struct pmu *pmu;		       /* whose CPUs it is confined to, or NULL */
	bool reads_group;		       /* one of its streams does */
};

struct plan {
	event_vector events; /* without their flags and rates, which depend on what opens */
	VECTOR(struct planned_group) groups;
};

/* Fills a zeroed plan. The plain names mem-loads and mem-stores come from `memory_source`. */
struct error *plan_make(const char *root, const struct pmus *pmus, const struct typed_events *typed,
			enum event_source memory_source, struct plan *plan);
void plan_free(struct plan *plan);
