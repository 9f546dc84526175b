#include "report/workspace/shortfalls.h"

#include <inttypes.h>

#include "common/base/text.h"
#include "report/workspace/counts.h"
#include "report/workspace/skid_notes.h"

void shortfalls_append(const struct profile *profile, byte_buffer *line)
{
	struct recording all = profile_overall(profile);

	if (all.lost)
		buffer_printf(line, "; %" PRIu64 " lost", all.lost);
	if (all.dropped)
		buffer_printf(line, "; %" PRIu64 " dropped by a filter", all.dropped);
	if (coverage_is_poor(all.sampled_time, all.command_time))
		buffer_printf(line, "; they cover %.0f%% of the command's CPU time",
			      percent_of(all.sampled_time, all.command_time));
	if (profile->cut_stacks)
		buffer_printf(line, "; %" PRIu64 " stack%s cut", profile->cut_stacks,
			      plural(profile->cut_stacks));
	if (all.throttles)
		buffer_printf(line, "; throttled %" PRIu64 " times", all.throttles);
	if (!profile_is_complete(profile))
		buffer_printf(line, "; the recording is incomplete");
}

void shortfalls_as_sentence(const struct profile *profile, string_vector *texts)
{
	AUTO_VECTOR byte_buffer clauses = { 0 };

	shortfalls_append(profile, &clauses);
	if (clauses.count && profile->catalog.events.count &&
	    event_is_counted(profile->catalog.events.at))
		vector_push(texts, must_format("Exact counts%s", buffer_string(&clauses)));
	else if (clauses.count)
		vector_push(texts,
			    must_format("%" PRIu64 " samples%s", profile_overall(profile).samples,
					buffer_string(&clauses)));
}

static const char *why_no_samples(const struct profile *profile)
{
	vector_each(event, &profile->catalog.events)
		if (event->source == SOURCE_HARDWARE || event->source == SOURCE_PEBS ||
		    event->source == SOURCE_IBS)
			return "they are rare, or the PMU gives no interrupts\n"
			       "record with -e cpu-clock, which needs no PMU; prec --check tests this one";
	return "a program sleeps or ends at once\n"
	       "record for longer, or sample more often with prec -F or -c";
}

void shortfalls_note_damage(struct workspace *workspace, const struct profile *profile)
{
	counts_note_unmatched(workspace, profile);
	skid_note_inconclusive(workspace, profile);
	vector_each(recording, &profile->recordings) {
		const char *unread = recording_property(recording, PROPERTY_UNREAD);
		const char *jit_fault = recording_property(recording, PROPERTY_JIT_DUMP_FAULT);

		if (*unread)
			note_add(
				workspace, NOTE_ALARM,
				"%s has what prep can't read, so the report may be wrong or incomplete: %s\n"
				"compare it with perf report",
				recording->name, unread);
		if (*jit_fault)
			note_add(
				workspace, NOTE_ALARM,
				"in %s, %s, so some code may have no name, or that of older code\n"
				"let the runtime exit by itself while it is recorded, or have it write a perf map",
				recording->name, jit_fault);
		if (recording->damage)
			note_add(workspace, NOTE_ALARM, "%s", recording->damage);
		else if (!recording->samples && counts_are_all(workspace))
			note_add(
				workspace, NOTE_ALARM,
				"%s has no counts, as when callgrind's collection was never switched on",
				recording->name);
		else if (!recording->samples)
			note_add(workspace, NOTE_ALARM,
				 "%s has no samples: the events never fired, as when %s",
				 recording->name, why_no_samples(profile));
	}
}

void shortfalls_note_losses(struct workspace *workspace, const struct profile *profile)
{
	vector_each(recording, &profile->recordings) {
		double lost = percent_of(recording->lost, recording->lost + recording->samples);

		if (lost >= 1)
			note_add(workspace, NOTE_ALARM,
				 "%s: %.0f%% of the samples were lost while recording",
				 recording->name, lost);
		else if (coverage_is_poor(recording->sampled_time, recording->command_time))
			note_add(workspace, NOTE_ALARM,
				 "%s: the samples cover %.0f%% of the command's CPU time",
				 recording->name,
				 percent_of(recording->sampled_time, recording->command_time));
	}
}
