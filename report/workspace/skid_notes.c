#include "report/workspace/skid_notes.h"

#include "common/arch/arch.h"

/* A recording from before the property existed gets no note. */
static bool has_skid(const struct recording *recording, enum timer_skid skid)
{
	const char *name = property_find(&recording->properties, PROPERTY_SKID);

	return name && timer_skid_named(name) == skid;
}

bool skid_is_inconclusive(const struct profile *profile)
{
	vector_each(recording, &profile->recordings)
		if (has_skid(recording, TIMER_SKID_INCONCLUSIVE))
			return true;
	return false;
}

void skid_note_inconclusive(struct workspace *workspace, const struct profile *profile)
{
	vector_each(recording, &profile->recordings)
		if (has_skid(recording, TIMER_SKID_INCONCLUSIVE))
			note_add(workspace, NOTE_ALARM, "in %s, " INCONCLUSIVE_SKID,
				 recording->name,
				 recording_property(recording, PROPERTY_SKID_EVIDENCE));
}

static bool has_timer(const struct profile *profile)
{
	vector_each(event, &profile->catalog.events)
		if (event->source == SOURCE_TIMER)
			return true;
	return false;
}

char *skid_remark_on_unmeasured(const struct profile *profile)
{
	vector_each(recording, &profile->recordings) {
		const struct arch *arch = arch_named(property_find(&recording->properties, "arch"));

		if (has_skid(recording, TIMER_SKID_UNMEASURED) && has_timer(profile) &&
		    arch->decode)
			return must_format(
				"The timer's skid was not measured on this kind of CPU, so %s.\n"
				"prec measures it when it records mem-loads or mem-stores.",
				arch->usual_skid ? "members assume the usual one"
						 : "it names no member");
	}
	return NULL;
}
