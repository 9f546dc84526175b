/* Contention, advice, the comparison and the gates as JSON. */
#include "report/output/json.h"

static void put_numbers(json_object *object, const char *name, const u32_vector *numbers)
{
	json_object *list = json_put(object, name, json_object_new_array());

	vector_each(number, numbers)
		json_object_array_add(list, json_object_new_uint64(*number));
}

static void put_share(json_object *object, struct cost cost, struct cost whole)
{
	json_put(object, "percent", json_percent(percent_of(cost.period, whole.period)));
	json_put_number(object, "samples", cost.samples);
}

static void put_shared_member(json_object *object, const struct shared_member *member,
			      struct cost whole)
{
	json_put_number(object, "offset", member->offset);
	json_put_number(object, "size", member->size);
	json_put_text(object, "member", member->name);
	put_share(object, member->cost, whole);
	put_numbers(object, "readers", &member->readers);
	put_numbers(object, "writers", &member->writers);
	json_object *sources = json_put(object, "sources", json_object_new_array());

	vector_each(source, &member->sources)
		json_object_array_add(sources, json_object_new_string(*source));
}

void json_put_contention(json_object *object, const struct contention *contention)
{
	json_object *all = json_put(object, "contention", json_object_new_object());

	json_put_number(all, "samples", contention->total.samples);
	json_put_number(all, "with_address", contention->with_address);
	json_object *lines = json_put(all, "lines", json_object_new_array());

	vector_each(line, &contention->lines) {
		json_object *entry = json_append_object(lines);

		json_put_address(entry, "address", line->address);
		json_put_text(entry, "object", line->object);
		json_put_number(entry, "pid", line->pid);
		json_put_text(entry, "sharing", line->is_true_sharing ? "true" : "false");
		json_put_number(entry, "threads", line->threads);
		put_share(entry, line->cost, contention->total);
		json_put_number(entry, "hitm", line->hitm);
		json_object *members = json_put(entry, "members", json_object_new_array());

		vector_each(member, &line->members)
			put_shared_member(json_append_object(members), member, contention->total);
	}
}

static void put_footprint(json_object *object, const char *name, struct footprint footprint)
{
	json_object *entry = json_put(object, name, json_object_new_object());

	json_put_number(entry, "size", footprint.size);
	json_put_number(entry, "hot_lines", footprint.hot_lines);
}

static void put_texts(json_object *object, const char *name, const string_vector *texts)
{
	json_object *list = json_put(object, name, json_object_new_array());

	vector_each(text, texts)
		json_object_array_add(list, json_object_new_string(*text));
}

void json_put_advice(json_object *object, const struct advice *advice)
{
	json_object *list = json_put(object, "advice", json_object_new_array());

	vector_each(proposal, &advice->proposals) {
		json_object *entry = json_append_object(list);
		AUTO_VECTOR byte_buffer declaration = { 0 };

		json_put_text(entry, "type", proposal->type);
		json_put_text(
			entry, "dso",
			catalog_binary_name(&advice->workspace->profile.catalog, proposal->binary));
		json_put(entry, "percent", json_percent(proposal->percent));
		put_texts(entry, "reasons", &proposal->reasons);
		put_texts(entry, "checks", &proposal->checks);
		put_texts(entry, "order", &proposal->order);
		json_put(entry, "by_hand", json_object_new_boolean(proposal->is_by_hand));
		put_footprint(entry, "before", proposal->before);
		put_footprint(entry, "after", proposal->after);
		vector_each(line, &proposal->declaration)
			buffer_printf(&declaration, "%s\n", *line);
		json_put_text(entry, "declaration", buffer_string(&declaration));
	}
}

static void append(json_object *object, const char *name, json_object *value)
{
	json_object_array_add(json_object_object_get(object, name)
				      ?: json_put(object, name, json_object_new_array()),
			      value);
}

static void put_paired_rows(json_object *object, const struct comparison *comparison,
			    uint32_t parent)
{
	json_object *rows = json_put(object, "rows", json_object_new_array());

	vector_each(row, &comparison->rows.at[parent].children) {
		json_object *entry = json_append_object(rows);
		AUTO_FREE char *full_name = parent ? NULL : comparison_full_name(comparison, *row);

		json_put_text(entry, "name", full_name ?: comparison->rows.at[*row].key.name);
		json_put_text(entry, "state", comparison_state(comparison, *row));
		for (size_t event = 0; event < comparison->column_count; event++) {
			struct change change = comparison_change(comparison, *row, event);

			append(entry, "base_percent", json_percent(change.share[SIDE_BASE]));
			append(entry, "percent", json_percent(change.share[SIDE_NEW]));
			append(entry, "change", json_percent(change.points));
			append(entry, "base_period",
			       json_object_new_uint64(
				       comparison_cost(comparison, *row, SIDE_BASE, event)
					       ->period));
			append(entry, "period",
			       json_object_new_uint64(
				       comparison_cost(comparison, *row, SIDE_NEW, event)->period));
			append(entry, "within_error",
			       json_object_new_boolean(change.is_within_error));
		}
		put_paired_rows(entry, comparison, *row);
	}
}

void json_put_comparison(json_object *object, const struct comparison *comparison)
{
	json_object *diff = json_put(object, "diff", json_object_new_object());

	json_put_text(diff, "base", comparison->base_name);
	json_put(diff, "base_complete",
		 json_object_new_boolean(profile_is_complete(comparison->base)));
	json_put_number(diff, "base_lost", profile_overall(comparison->base).lost);
	for (size_t event = 0; event < comparison->column_count; event++)
		append(diff, "events",
		       json_object_new_string(comparison_event(comparison, event)->name));
	put_paired_rows(diff, comparison, 0);
}

void json_put_gates(json_object *object, const struct workspace *workspace)
{
	if (!workspace->assessment)
		return;
	vector_each(gate, &workspace->assessment->gates) {
		json_object *entry = json_object_new_object();

		append(object, "gates", entry);
		json_put_text(entry, "gate", gate->gate);
		json_put(entry, "failed", json_object_new_boolean(gate->failed));
		json_put_text(entry, "message", gate->message);
		json_object *rows = json_put(entry, "rows", json_object_new_array());

		vector_each(offender, &gate->rows) {
			json_object *row = json_append_object(rows);

			json_put_text(row, "name", offender->name);
			json_put(row, "percent", json_percent(offender->percent));
		}
	}
}

json_object *json_findings(const struct advice *advice)
{
	const struct workspace *workspace = advice->workspace;
	json_object *findings = json_object_new_object();

	json_put_contention(findings, &advice->contention);
	json_put_advice(findings, advice);
	if (workspace->options->base)
		json_put_comparison(findings, &workspace->assessment->comparison);
	json_put_gates(findings, workspace);
	return findings;
}
