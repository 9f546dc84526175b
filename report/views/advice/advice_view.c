/* --advise. */
#include <inttypes.h>

#include "report/views/advice/patterns.h"
#include "report/views/view.h"

EMBED(advice_style, EMBEDDED_FILE("report/views/advice/advice.css"));
EMBED(advice_script, EMBEDDED_FILE("report/views/advice/advice.js"));

static struct error *build(void *model, struct view_set *set)
{
	return advice_work_out(model, view_model(set, &members_view),
			       view_model(set, &contention_view));
}

static void destroy(void *model)
{
	advice_free(model);
}

static const char *why_none(const struct advice *advice)
{
	if (!advice->types->types.count)
		return "no such type has samples\nprep --data-type says why";
	if (advice->usages.measure == MEASURE_NONE)
		return "this recording can't tell misses from hits\n"
		       "record with -e '{mem-loads,mem-stores}'";
	if (advice->patterns.count)
		return "no order or split would gain much for a type that you can change";
	return "no type that you can change misses enough for a layout to matter";
}

static void add_notes(void *model, struct workspace *workspace)
{
	const struct advice *advice = model;

	vector_each(why, &advice->withheld)
		note_add(workspace, NOTE_HINT, "%s", *why);
	if (!advice->orders.count && !advice->splits.count && !advice->withheld.count)
		note_add(workspace, NOTE_HINT, "no advice: %s", why_none(advice));
	/* The page has a place for these. */
	vector_each(found, &advice->patterns)
		if (workspace->display.format != FORMAT_HTML)
			note_add(workspace, NOTE_HINT, "%s", found->text)->type =
				found->subject.type;
}

/* A split needs changes to the code too, so it is all a comment, and the rest can be pasted. */
static void proposal_to_text(const struct advice *advice, const struct proposal *proposal,
			     struct document *document)
{
	const struct subject *subject = &proposal->subject;
	AUTO_FREE char *gain = advice_describe_gain(advice, proposal, "This layout");
	AUTO_VECTOR byte_buffer sizes = { 0 };

	document_line(document, "// %s in %s: its misses are %.1f%% of %s", subject->type,
		      workspace_binary_path(advice->workspace, subject->binary),
		      subject->miss_percent, patterns_whole(advice))
		->is_heading = true;
	document_link(document, (struct document_link){ LINK_MEMBER, .name = subject->type });
	document_line(document, "// %s", gain);
	vector_each(reason, &proposal->reasons)
		document_line(document, "// %s", *reason);
	for (size_t i = 0; i < proposal->part_count; i++)
		buffer_printf(&sizes, "%s%" PRIu64, i ? " + " : "",
			      proposal->parts[i].footprint.size);
	document_line(document, "// Size: %" PRIu64 " -> %s bytes.", proposal->before.size,
		      buffer_string(&sizes));
	vector_each(check, &proposal->checks)
		document_line(document, "// %s", *check);
	vector_each(line, &proposal->declaration)
		document_line(document, "%s%s",
			      proposal->part_count > 1 && !proposal->is_by_hand ? "// " : "",
			      *line);
	document_line(document, "%s", "");
}

static void to_text(void *model, struct document *document)
{
	const struct advice *advice = model;

	vector_each(proposal, &advice->orders)
		proposal_to_text(advice, proposal, document);
	vector_each(proposal, &advice->splits)
		proposal_to_text(advice, proposal, document);
}

static json_object *append_subject(json_object *list, const struct advice *advice,
				   const struct subject *subject)
{
	json_object *entry = json_append_object(list);

	json_put_text(entry, "type", subject->type);
	json_put_text(entry, "dso",
		      catalog_binary_name(&advice->workspace->profile.catalog, subject->binary));
	json_put(entry, "percent", json_percent(subject->percent));
	if (advice->usages.measure == MEASURE_TIME)
		json_put(entry, "miss_percent", json_percent(subject->miss_percent));
	return entry;
}

static void put_footprint(json_object *object, const char *name, struct footprint footprint)
{
	json_object *entry = json_put(object, name, json_object_new_object());

	json_put_number(entry, "size", footprint.size);
	json_put_number(entry, "hot_lines", footprint.hot_lines);
}

static void put_parts(json_object *entry, const struct proposal *proposal)
{
	for (size_t i = 0; i < proposal->part_count; i++) {
		json_object *part = json_append(entry, "parts", json_object_new_object());

		json_put_text(part, "name", proposal->parts[i].name);
		json_put_number(part, "size", proposal->parts[i].footprint.size);
		json_put_strings(part, "order", &proposal->parts[i].order);
	}
}

static void put_proposals(json_object *object, const char *name, const struct advice *advice,
			  const proposal_vector *proposals)
{
	json_object *list = json_put(object, name, json_object_new_array());

	vector_each(proposal, proposals) {
		json_object *entry = append_subject(list, advice, &proposal->subject);
		AUTO_FREE char *gain = advice_describe_gain(advice, proposal, "This layout");
		AUTO_VECTOR byte_buffer declaration = { 0 };

		json_put(entry,
			 advice->usages.measure == MEASURE_TIME ? "gain_percent" : "saved_percent",
			 json_percent(proposal->saved_percent));
		json_put_text(entry, "summary", gain);
		json_put_strings(entry, "reasons", &proposal->reasons);
		json_put_strings(entry, "checks", &proposal->checks);
		json_put(entry, "by_hand", json_object_new_boolean(proposal->is_by_hand));
		put_footprint(entry, "before", proposal->before);
		if (proposal->part_count > 1) {
			put_parts(entry, proposal);
		} else {
			json_put_strings(entry, "order", &proposal->parts->order);
			put_footprint(entry, "after", proposal->parts->footprint);
		}
		vector_each(line, &proposal->declaration)
			buffer_printf(&declaration, "%s\n", *line);
		json_put_text(entry, "declaration", buffer_string(&declaration));
	}
}

static void to_json(void *model, json_object *object)
{
	const struct advice *advice = model;

	put_proposals(object, "advice", advice, &advice->orders);
	put_proposals(object, "splits", advice, &advice->splits);
	json_object *list = json_put(object, "patterns", json_object_new_array());

	vector_each(found, &advice->patterns) {
		json_object *entry = append_subject(list, advice, &found->subject);

		json_put_text(entry, "pattern", pattern_names[found->pattern].name);
		if (found->function)
			json_put_text(entry, "function", found->function);
		if (found->reach)
			json_put_number(entry, "reach", found->reach);
		json_put_text(entry, "summary", found->text);
	}
}

const struct view advice_view = {
	.name = "advice",
	.option = "advise",
	.subject = "[=TYPE]",
	.help = "a better layout for a struct, and its gain",
	.traits = VIEW_REPLAYS,
	.details = ADVICE_DETAILS,
	.model_size = sizeof(struct advice),
	.build = build,
	.destroy = destroy,
	.add_notes = add_notes,
	.to_text = to_text,
	.to_json = to_json,
	.page_style = advice_style,
	.page_script = advice_script,
};
