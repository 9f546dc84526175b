#include "report/findings/assessment.h"

enum {
	MOST_ROWS_TOLD = 20
};

static struct error *compare_with_base(struct assessment *assessment, struct report *report)
{
	struct report_options *options = &assessment->base_options;
	struct comparison *comparison = &assessment->comparison;

	*options = *report->options;
	memset(&options->inputs, 0, sizeof(options->inputs));
	vector_push(&options->inputs, options->base);
	options->sort_event = 0;
	TRY(report_init(&assessment->base, options));
	TRY(report_load(&assessment->base, (struct load_observer){ 0 }));
	TRY(comparison_build(comparison, &assessment->base, report));
	assessment->lacks_samples =
		!comparison_cost(comparison, 0, SIDE_BASE, comparison->sort_event)->samples;
	return NULL;
}

struct error *assessment_make(struct assessment *assessment, struct report *report)
{
	const struct report_options *options = report->options;

	report->assessment = assessment;
	if (options->base)
		TRY(compare_with_base(assessment, report));
	gates_judge(report, options->base ? &assessment->comparison : NULL, &assessment->gates);
	assessment->lacks_samples |= !report->profile.totals[report->sort_event].samples;
	assessment->lacks_samples &= options->limits_growth || options->gates.count;
	vector_each(gate, &assessment->gates) {
		if (!assessment->lacks_samples && profile_is_complete(&report->profile) &&
		    profile_is_complete(&assessment->base.profile))
			continue;
		AUTO_FREE char *found = gate->message;

		gate->failed = true;
		gate->message =
			must_format("a recording is empty or damaged; of what there is, %s", found);
	}
	return NULL;
}

void assessment_free(struct assessment *assessment)
{
	gate_outcomes_free(&assessment->gates);
	comparison_free(&assessment->comparison);
	report_free(&assessment->base);
	vector_free(&assessment->base_options.inputs);
}

bool assessment_has_failed(const struct assessment *assessment)
{
	vector_each(gate, &assessment->gates)
		if (gate->failed)
			return true;
	return false;
}

void assessment_explain(const struct assessment *assessment, string_vector *notes)
{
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
