#include "report/workspace/counts.h"

#include <inttypes.h>

#include "common/base/numbers.h"
#include "common/base/text.h"
#include "format/callgrind/names.h"
#include "report/profile/callgrind/binary_match.h"
#include "report/profile/callgrind/load_callgrind.h"

bool counts_are_all(const struct workspace *workspace)
{
	vector_each(event, &workspace->profile.catalog.events)
		if (!event_is_counted(event))
			return false;
	return workspace_event_count(workspace);
}

const char *counts_noun(const struct workspace *workspace)
{
	return counts_are_all(workspace) ? "counts" : "samples";
}

bool counts_event_is_main(const struct workspace *workspace, uint32_t id, bool about_types)
{
	const struct event *event = &workspace->profile.catalog.events.at[id];

	return !event_is_counted(event) || callgrind_event_depth(event->name) != DEPTH_NONE ||
	       (workspace->display.picks_event && id == workspace->display.sort_event) ||
	       ((!id || !strcmp(event->name, "Ir")) && (!about_types || event->role != ROLE_OTHER));
}

static enum callgrind_depth depth_of(const struct workspace *workspace, uint32_t id)
{
	const struct event *event = &workspace->profile.catalog.events.at[id];

	return event_is_counted(event) ? callgrind_event_depth(event->name) : DEPTH_NONE;
}

u32_vector counts_kin(const struct workspace *workspace, uint32_t event)
{
	enum callgrind_depth depth = depth_of(workspace, event);
	u32_vector kin = { 0 };

	for (uint32_t id = 0; id < workspace_event_count(workspace); id++)
		if (id == event || (depth && depth_of(workspace, id) == depth))
			vector_push(&kin, id);
	return kin;
}

void counts_find_deepest(struct workspace *workspace)
{
	struct catalog *catalog = &workspace->profile.catalog;
	AUTO_VECTOR byte_buffer name = { 0 };
	uint32_t deepest = 0;

	for (uint32_t id = 0; id < workspace_event_count(workspace); id++)
		if (workspace->profile.totals[id].period &&
		    depth_of(workspace, id) > depth_of(workspace, deepest))
			deepest = id;
	if (!counts_are_all(workspace))
		return;
	workspace->deepest_counts = counts_kin(workspace, deepest);
	vector_each(id, &workspace->deepest_counts)
		buffer_printf(&name, "%s%s", name.count ? "+" : "", catalog->events.at[*id].name);
	workspace->deepest_name = catalog_printable(catalog, buffer_string(&name));
}

struct error *counts_check_options(const struct workspace *workspace)
{
	const struct tally_request *request = &workspace->load->tally;
	const char *option = NULL;

	if (request->by_weight)
		option = "--weight";
	else if (request->cpus.count)
		option = "--cpu";
	else if (request->times.ranges.count)
		option = "--time";
	else if (workspace->display.order == ORDER_BY_TIME && counts_are_all(workspace))
		option = "--order time";
	vector_each(event, &workspace->profile.catalog.events)
		if (option && event_is_counted(event))
			return error_new("%s: callgrind's counts have no times, latencies or CPUs",
					 option);
	return NULL;
}

char *counts_describe(const struct workspace *workspace, const u32_vector *events,
		      const struct cost *costs)
{
	byte_buffer text = { 0 };
	uint64_t samples = 0;

	for (uint32_t id = 0; id < workspace_event_count(workspace); id++) {
		if (events && !number_set_has(events, id))
			continue;
		samples += costs[id].samples;
		if (counts_are_all(workspace) && costs[id].period &&
		    counts_event_is_main(workspace, id, false))
			buffer_printf(&text, "%s%" PRIu64 " %s", text.count ? ", " : "",
				      costs[id].period,
				      workspace->profile.catalog.events.at[id].name);
	}
	if (!text.count)
		buffer_printf(&text, "%" PRIu64 " %s", samples, counts_noun(workspace));
	return buffer_string(&text);
}

static const char *remedy_for(const char *objection)
{
	if (!strcmp(objection, OBJECTION_NEWER))
		return "if it is the same build, pass --symfs /; else put that build under a folder for --symfs";
	return "put that build back, or under a folder for --symfs";
}

void counts_note_unmatched(struct workspace *workspace, const struct profile *profile)
{
	vector_each(recording, &profile->recordings) {
		vector_each(property, &recording->properties) {
			if (!text_starts_with(property->name, PROPERTY_UNMATCHED))
				continue;
			note_add(
				workspace, NOTE_ALARM,
				"%s is gone or changed since %s was counted, so its members, lines and code are left out: %s\n"
				"%s\nnext time, run prep --pack before you build again",
				property->name + strlen(PROPERTY_UNMATCHED), recording->name,
				property->value, remedy_for(property->value));
		}
	}
}
