#include "report/views/comparison/assessment.h"

enum {
	MOST_ROWS_TOLD = 20
};

static struct error *compare_with_base(struct assessment *assessment, struct workspace *workspace)
{
	struct report_options *options = &assessment->base_options;

	*options = *workspace->options;
	memset(&options->inputs, 0, sizeof(options->inputs));
	vector_push(&options->inputs, options->base);
	options->sort_event = 0;
	TRY(workspace_init(&assessment->base, options));
	TRY(workspace_load(&assessment->base, (struct load_observer){ 0 }));
	return comparison_build(&assessment->comparison, &assessment->base, workspace);
}

/* Before 0.2.0, prec counted other programs' ticks as lost. The coverage shows when it did. */
static bool timers_cover_the_command(const struct profile *profile, const struct recording *all)
{
	vector_each(event, &profile->catalog.events)
		if (event->source != SOURCE_TIMER || event->flags & EVENT_IS_WAITING)
			return false;
	return profile->recordings.count == 1 &&
	       percent_of(all->sampled_time, all->command_time) >= 90;
}

static const char *doubt_about(const struct profile *profile)
{
	struct recording all = profile_overall(profile);

	if (!profile_is_complete(profile))
		return "a recording is damaged";
	/* Losses come in bursts, so they bend the shares. */
	if (all.lost > all.samples / 9 && !timers_cover_the_command(profile, &all))
		return "a recording has lost over a tenth of its samples";
	return NULL;
}

static int compare_offenders(const void *left, const void *right)
{
	const struct offender *a = left, *b = right;

	return COMPARE(b->percent, a->percent) ?: strcmp(a->name, b->name);
}

static void add_outcome(struct assessment *assessment, const struct workspace *workspace,
			struct gate_outcome outcome)
{
	const char *doubt = doubt_about(&workspace->profile) ?: doubt_about(&assessment->base.profile) ?: outcome.doubt;

	if (!doubt && !outcome.failed && workspace->has_unknown_symbol)
		doubt = "a name after --symbols is in no binary that could be read";
	vector_sort(&outcome.rows, compare_offenders);
	if (doubt) {
		AUTO_FREE char *found = outcome.message;

		outcome.failed = assessment->is_in_doubt = true;
		outcome.message = must_format("it can't be judged: %s; as far as can be told, %s",
					      doubt, found);
	}
	vector_push(&assessment->gates, outcome);
}

struct error *assessment_make(struct assessment *assessment, struct workspace *workspace)
{
	const struct report_options *options = workspace->options;

	workspace->assessment = assessment;
	if (options->base)
		TRY(compare_with_base(assessment, workspace));
	if (options->limits_growth)
		add_outcome(assessment, workspace,
			    gate_on_growth(&assessment->comparison, options->growth_limit));
	vector_each(gate, &options->gates) {
		if (workspace_event_count(workspace))
			add_outcome(assessment, workspace, gate_on_share(workspace, gate));
		else
			assessment->is_in_doubt = true;
	}
	return NULL;
}

void assessment_free(struct assessment *assessment)
{
	vector_each(outcome, &assessment->gates) {
		vector_each(row, &outcome->rows)
			free(row->name);
		vector_free(&outcome->rows);
		free(outcome->gate);
		free(outcome->doubt);
		free(outcome->message);
	}
	vector_free(&assessment->gates);
	comparison_free(&assessment->comparison);
	workspace_free(&assessment->base);
	vector_free(&assessment->base_options.inputs);
}

bool assessment_has_failed(const struct assessment *assessment)
{
	vector_each(gate, &assessment->gates)
		if (gate->failed)
			return true;
	return false;
}

static void note_other_privileges(const struct comparison *comparison, string_vector *notes)
{
	if (!comparison->events->count)
		return;
	const struct event *own = comparison_event(comparison, comparison->sort_event);
	uint32_t twin = comparison->events[SIDE_BASE].at[comparison->sort_event];

	if ((own->flags ^ comparison->base->catalog.events.at[twin].flags) & EVENT_NO_KERNEL)
		vector_push(
			notes,
			must_format(
				"only one side sampled the kernel, so the shares differ for that reason too\n"
				"record both as the same user, or with %s:u",
				own->name));
}

void assessment_explain(const struct assessment *assessment, string_vector *notes)
{
	note_other_privileges(&assessment->comparison, notes);
	vector_each(note, &assessment->comparison.notes)
		vector_push(notes, must_strdup(*note));
	vector_each(gate, &assessment->gates) {
		AUTO_VECTOR byte_buffer text = { 0 };

		buffer_printf(&text, "%s%s: %s", gate->gate, gate->failed ? " failed" : "",
			      gate->message);
		for (size_t i = 0; i < MIN(gate->rows.count, MOST_ROWS_TOLD); i++)
			buffer_printf(&text, "\n%7.2f%%  %s", gate->rows.at[i].percent,
				      gate->rows.at[i].name);
		if (gate->failed || gate->is_vacuous)
			vector_push(notes, must_strdup(buffer_string(&text)));
	}
}
