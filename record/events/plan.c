#include "record/events/plan.h"

#include "record/events/memory_sources.h"

#define OTHER_EVENT "other"

/* A typed event, and what it turned out to be. */
struct member {
	const struct typed_event *typed;
	encoding_vector encodings; /* none if an earlier member's stream serves it too */
	uint32_t event;
	bool shares_stream;
};

typedef VECTOR(struct member) member_vector;

struct planner {
	const char *root;
	const struct pmus *pmus;
	enum event_source memory_source;
	member_vector members;
	uint32_t shared_events[ROLE_COUNT]; /* what the shared memory stream feeds, or NO_ID */
	struct plan *plan;
};

static void planner_free(struct planner *planner)
{
	vector_each(member, &planner->members)
		vector_free(&member->encodings);
	vector_free(&planner->members);
}

static struct error *name_taken(const char *name)
{
	return error_new("two events are called '%s'\n"
			 "leave one out, or rename it, as in cpu-clock/name=second/",
			 name);
}

/* Letter case tells names apart only where it tells :p from :P. */
static struct error *check_names(const struct typed_events *typed)
{
	vector_each(event, &typed->events)
		for (const struct typed_event *other = typed->events.at; other < event; other++)
			if (!strcmp(event->label, other->label) ||
			    (!strcasecmp(event->label, other->label) &&
			     event->modifiers.most_precise == other->modifiers.most_precise))
				return name_taken(event->label);
	return NULL;
}

static struct error *look_up(const struct planner *planner, struct member *member)
{
	if (memory_role_of(member->typed) == ROLE_PLAIN)
		return encoding_find(planner->root, planner->pmus, member->typed,
				     &member->encodings);
	member->shares_stream = planner->memory_source != SOURCE_PEBS;
	return memory_encode(planner->pmus, planner->memory_source, member->typed,
			     &member->encodings);
}

static uint32_t add_event(struct plan *plan, const char *name, enum event_source source,
			  enum event_role role)
{
	vector_push(&plan->events, { .name = name, .source = source, .role = role });
	return plan->events.count - 1;
}

/* Leaves the stream to the first member that asked for it. */
static struct error *share_stream(struct planner *planner, struct member *member)
{
	planner->shared_events[memory_role_of(member->typed)] = member->event;
	for (const struct member *earlier = planner->members.at; earlier < member; earlier++) {
		if (earlier->shares_stream) {
			TRY(memory_check_sharing(planner->memory_source, earlier->typed,
						 member->typed));
			member->encodings.count = 0;
		}
	}
	return NULL;
}

static struct error *add_other_event(struct planner *planner, const struct typed_events *typed)
{
	vector_each(event, &typed->events)
		if (!strcasecmp(event->label, OTHER_EVENT))
			return name_taken(OTHER_EVENT);
	planner->shared_events[ROLE_OTHER] =
		add_event(planner->plan, OTHER_EVENT, SOURCE_TIMER, ROLE_OTHER);
	return NULL;
}

static struct error *add_events(struct planner *planner, const struct typed_events *typed)
{
	const struct typed_event *last_memory_event = NULL;

	vector_each(event, &typed->events)
		if (memory_role_of(event) != ROLE_PLAIN)
			last_memory_event = event;
	vector_each(event, &typed->events) {
		struct member *member = vector_push(&planner->members, { .typed = event });

		TRY(error_context(look_up(planner, member), "cannot use %s", event->label));
		member->event =
			add_event(planner->plan, event->label, member->encodings.at[0].source,
				  member->encodings.at[0].role);
		if (member->shares_stream)
			TRY(share_stream(planner, member));
		if (event == last_memory_event && planner->memory_source == SOURCE_TIMER)
			TRY(add_other_event(planner, typed));
		if (planner->plan->events.count > MOST_EVENTS)
			return error_new("too many events: a recording holds at most %d",
					 MOST_EVENTS);
	}
	return NULL;
}

static void choose_precision(struct planned_stream *stream)
{
	const struct modifiers *modifiers = &stream->modifiers;
	enum event_source source = stream->encoding.source;

	/* The kernel lets a timer claim any precision, and reports would believe it. */
	if (!stream->samples || (source != SOURCE_HARDWARE && source != SOURCE_PEBS))
		return;
	stream->least_precise = stream->most_precise = modifiers->precise;
	if (source == SOURCE_PEBS && (modifiers->most_precise || !modifiers->precise)) {
		/* Level 2 is exact. On recent cores level 3 takes the one counter that stores need.
		 */
		stream->least_precise = MAX(modifiers->precise, 1);
		stream->most_precise = MAX(modifiers->precise, 2);
	} else if (modifiers->most_precise) {
		stream->most_precise = 3;
	}
}

static struct planned_stream stream_for(const struct member *member,
					const struct encoding *encoding)
{
	return (struct planned_stream){
		.label = member->typed->label,
		.encoding = *encoding,
		.modifiers = member->typed->modifiers,
		.rate = member->typed->rate,
		.routing = ROUTE_NOWHERE,
		.event = NO_ID,
		.load_event = NO_ID,
		.store_event = NO_ID,
	};
}

static bool group_has(const struct planned_group *group, const struct encoding *encoding)
{
	vector_each(stream, &group->streams)
		if (stream->encoding.type == encoding->type &&
		    stream->encoding.config.words[0] == encoding->config.words[0])
			return true;
	return false;
}

static struct error *lead_with_helper(struct planned_group *group, const struct member *member,
				      const struct encoding *encoding)
{
	AUTO_VECTOR encoding_vector helpers = { 0 };

	TRY(memory_encode_helper(encoding, &helpers));
	if (helpers.count && !group_has(group, &helpers.at[0]))
		vector_insert(&group->streams, 0, stream_for(member, &helpers.at[0]));
	return NULL;
}

static struct error *add_stream(const struct planner *planner, struct planned_group *group,
				const struct member *member, const struct encoding *encoding)
{
	struct planned_stream stream = stream_for(member, encoding);

	stream.reads_group = group->reads_group && !group->streams.count;
	stream.samples = !group->reads_group || stream.reads_group;
	choose_precision(&stream);
	if (member->shares_stream) {
		stream.routing = encoding->source == SOURCE_IBS ? ROUTE_BY_DATA_SOURCE
								: ROUTE_BY_INSTRUCTION;
		stream.event = planner->shared_events[ROLE_OTHER];
		stream.load_event = planner->shared_events[ROLE_LOADS];
		stream.store_event = planner->shared_events[ROLE_STORES];
	} else {
		stream.routing = ROUTE_TO_EVENT;
		stream.event = member->event;
	}
	TRY(lead_with_helper(group, member, encoding));
	vector_push(&group->streams, stream);
	if (!group->pmu && encoding->pmu && encoding->pmu->lists_cpus)
		group->pmu = encoding->pmu;
	return NULL;
}

static bool is_on_core(const struct encoding *encoding)
{
	return encoding->pmu && encoding->pmu->is_core;
}

/* Adds the part of a group that can run on one kind of core; with NULL, the whole group. */
static struct error *add_group_on(const struct planner *planner, const member_vector *members,
				  bool reads_group, const struct pmu *core)
{
	struct planned_group *group =
		vector_push(&planner->plan->groups, { .pmu = core, .reads_group = reads_group });

	vector_each(member, members) {
		vector_each(encoding, &member->encodings)
			if (!core || !is_on_core(encoding) || encoding->pmu == core)
				TRY(add_stream(planner, group, member, encoding));
		/* Without the member that samples, nothing would read the others. */
		if (reads_group && !group->streams.count)
			break;
	}
	if (!group->streams.count)
		planner->plan->groups.count--;
	return NULL;
}

/* :S needs a second stream to read, and a count of its own for each event. */
static struct error *decide_reading(const member_vector *members, bool *ret)
{
	const struct member *sharer = NULL;
	bool asked = false, has_own_stream = false;

	vector_each(member, members) {
		asked |= member->typed->modifiers.reads_group;
		has_own_stream |= !member->shares_stream;
		if (member->shares_stream)
			sharer = member;
	}
	*ret = asked && has_own_stream && members->count > 1;
	if (*ret && sharer)
		return error_new("cannot use :S with %s: on this machine it has no count to read\n"
				 "leave out :S, or move %s out of the group",
				 sharer->typed->label, sharer->typed->label);
	return NULL;
}

static struct error *add_group(const struct planner *planner, const member_vector *members)
{
	bool reads_group, uses_cores = false;

	TRY(decide_reading(members, &reads_group));
	vector_each(member, members)
		vector_each(encoding, &member->encodings)
			uses_cores |= is_on_core(encoding);
	if (!uses_cores || planner->pmus->cores == 1)
		return add_group_on(planner, members, reads_group, NULL);
	vector_each(pmu, &planner->pmus->all)
		if (pmu->is_core)
			TRY(add_group_on(planner, members, reads_group, pmu));
	return NULL;
}

/* Each PMU that has the event gets a group of its own, as no group can span two. */
static struct error *add_lone_event(const struct planner *planner, const struct member *member)
{
	vector_each(encoding, &member->encodings) {
		struct planned_group *group = vector_push(&planner->plan->groups, { 0 });

		TRY(add_stream(planner, group, member, encoding));
	}
	return NULL;
}

struct error *plan_make(const char *root, const struct pmus *pmus, const struct typed_events *typed,
			enum event_source memory_source, struct plan *plan)
{
	AUTO(planner_free)
	struct planner planner = {
		.root = root,
		.pmus = pmus,
		.memory_source = memory_source,
		.shared_events = { NO_ID, NO_ID, NO_ID, NO_ID },
		.plan = plan,
	};

	TRY(check_names(typed));
	TRY(add_events(&planner, typed));
	for (size_t first = 0; first < planner.members.count;) {
		member_vector group = { .at = planner.members.at + first, .count = 1 };

		while (first + group.count < planner.members.count &&
		       group.at[group.count].typed->joins_group)
			group.count++;
		TRY(group.count > 1 ? add_group(&planner, &group)
				    : add_lone_event(&planner, group.at));
		first += group.count;
	}
	return NULL;
}

void plan_free(struct plan *plan)
{
	vector_each(group, &plan->groups)
		vector_free(&group->streams);
	vector_free(&plan->groups);
	vector_free(&plan->events);
}
