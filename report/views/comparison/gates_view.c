#include "report/views/comparison/assessment.h"

#include "report/views/view.h"

EMBED(gates_script, EMBEDDED_FILE("report/views/comparison/gates.js"));

enum {
	MOST_ROWS_TOLD = 20
};

/* Before 0.2.0, prec counted other programs' ticks as lost. The coverage shows when it did. */
static bool timers_cover_the_command(const struct profile *profile)
{
	vector_each(event, &profile->catalog.events)
		if (event->source != SOURCE_TIMER || event->flags & EVENT_IS_WAITING)
			return false;
	vector_each(recording, &profile->recordings)
		if (percent_of(recording->sampled_time, recording->command_time) < 90)
			return false;
	return true;
}

static const char *doubt_about(const struct profile *profile)
{
	struct recording all = profile_overall(profile);

	if (!profile_is_complete(profile))
		return "a recording is damaged";
	/* Losses come in bursts, so they bend the shares. */
	if (all.lost > all.samples / 9 && !timers_cover_the_command(profile))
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
	const char *doubt = doubt_about(&workspace->profile);

	if (!doubt && assessment->base)
		doubt = doubt_about(&assessment->base->profile);
	doubt = doubt ?: outcome.doubt;
	if (!doubt && !outcome.failed && workspace->has_unknown_symbol)
		doubt = "a name after --symbols is in no binary that could be read";
	vector_sort(&outcome.rows, compare_offenders);
	if (doubt) {
		AUTO_FREE char *found = outcome.message;

		outcome.failed = assessment->is_in_doubt = true;
		outcome.message = must_format("it can't be judged: %s; as far as can be told, %s",
					      doubt, found);
	}
	assessment->has_failed |= outcome.failed;
	vector_push(&assessment->gates, outcome);
}

static struct error *build(void *model, struct view_set *set)
{
	const struct comparison_request *request = &set->request->comparison;
	struct comparison *comparison = view_model(set, &comparison_view);
	struct workspace *workspace = set->workspace;
	struct assessment *assessment = model;

	if (set->error)
		return NULL;
	assessment->base = request->bases.count ? &comparison->base : NULL;
	if (request->limits_slowdown)
		add_outcome(assessment, workspace,
			    gate_on_slowdown(comparison, request->slowdown_limit));
	if (request->limits_growth)
		add_outcome(assessment, workspace,
			    gate_on_growth(comparison, request->growth_limit));
	vector_each(gate, &request->gates) {
		if (workspace_event_count(workspace))
			add_outcome(assessment, workspace, gate_on_share(workspace, gate));
		else
			assessment->is_in_doubt = true;
	}
	return NULL;
}

static void destroy(void *model)
{
	struct assessment *assessment = model;

	vector_each(outcome, &assessment->gates) {
		vector_each(row, &outcome->rows)
			free(row->name);
		vector_free(&outcome->rows);
		free(outcome->gate);
		free(outcome->doubt);
		free(outcome->message);
	}
	vector_free(&assessment->gates);
}

static void to_json(void *model, json_object *object)
{
	const struct assessment *assessment = model;

	vector_each(gate, &assessment->gates) {
		json_object *entry = json_append(object, "gates", json_object_new_object());

		json_put_text(entry, "gate", gate->gate);
		json_put(entry, "failed", json_object_new_boolean(gate->failed));
		json_put_text(entry, "message", gate->message);
		if (gate->least_visible)
			json_put(entry, "detectable_percent", json_percent(gate->least_visible));
		json_object *rows = json_put(entry, "rows", json_object_new_array());

		vector_each(offender, &gate->rows) {
			json_object *row = json_append_object(rows);

			json_put_text(row, "name", offender->name);
			json_put(row, "percent", json_percent(offender->percent));
		}
	}
}

static bool is_told(const struct gate_outcome *gate)
{
	return gate->failed || gate->tells_of_passing;
}

static void to_sheet(void *model, struct sheet *sheet)
{
	const struct assessment *assessment = model;

	vector_each(gate, &assessment->gates) {
		AUTO_FREE char *verdict =
			must_format("%s %s", gate->gate, gate->failed ? "failed" : "passed");

		sheet_quotation(sheet, verdict, gate->message);
		for (size_t i = 0; is_told(gate) && i < MIN(gate->rows.count, MOST_ROWS_TOLD);
		     i++) {
			AUTO_FREE char *item = must_format("%.2f%% %s", gate->rows.at[i].percent,
							   gate->rows.at[i].name);

			sheet_list_item(sheet, item);
		}
	}
}

void assessment_note_gates(const struct assessment *assessment, struct workspace *workspace)
{
	vector_each(gate, &assessment->gates) {
		AUTO_VECTOR byte_buffer text = { 0 };

		buffer_printf(&text, "%s%s: %s", gate->gate, gate->failed ? " failed" : "",
			      gate->message);
		for (size_t i = 0; i < MIN(gate->rows.count, MOST_ROWS_TOLD); i++)
			buffer_printf(&text, "\n%7.2f%%  %s", gate->rows.at[i].percent,
				      gate->rows.at[i].name);
		if (is_told(gate))
			note_add(workspace, NOTE_ALARM, "%s", buffer_string(&text));
	}
}

const struct view gates_view = {
	.name = "gates",
	.model_size = sizeof(struct assessment),
	.build = build,
	.destroy = destroy,
	.to_json = to_json,
	.to_sheet = to_sheet,
	.page_script = gates_script,
};
