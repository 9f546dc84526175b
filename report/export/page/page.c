#include "report/export/page/page.h"

#include "report/output/sums.h"
#include "report/workspace/shortfalls.h"

#define PAGE_FILE(name) EMBEDDED_FILE("report/export/page/" name)

EMBED(page_template, PAGE_FILE("page.html"));
EMBED(page_style,
      PAGE_FILE("page.css") PAGE_FILE("controls.css") PAGE_FILE("rows.css") PAGE_FILE("panel.css"));
EMBED(script_start, PAGE_FILE("elements.js") PAGE_FILE("figures.js") PAGE_FILE("series.js")
			    PAGE_FILE("search.js") PAGE_FILE("rows.js") PAGE_FILE("panel.js"));
EMBED(script_end, PAGE_FILE("page.js"));

/* Each view's section has the notes that it was the first to make, but for the alarms. */
static void put_view(json_object *data, struct view_set *set, const struct view *view,
		     size_t *noted)
{
	json_object *object = json_put(data, view->name, json_object_new_object());
	AUTO(string_vector_free) string_vector alarms = { 0 }, remarks = { 0 };

	view_add_notes(set, view);
	(view->to_page ?: view->to_json)(view_model(set, view), object);
	notes_list(set->workspace, &alarms, &remarks);
	json_object *notes = json_put(object, "notes", json_object_new_array());

	while (*noted < remarks.count)
		json_object_array_add(notes, json_object_new_string(remarks.at[(*noted)++]));
}

static void put_warnings(json_object *data, struct workspace *workspace)
{
	AUTO(string_vector_free) string_vector warnings = { 0 }, remarks = { 0 };
	struct profile profile = workspace->profile;

	/* Most recordings have a few, and the flame graph tells of those. */
	if (profile.cut_stacks <= profile_overall(&profile).samples / 20)
		profile.cut_stacks = 0;
	shortfalls_as_sentence(&profile, &warnings);
	notes_list(workspace, &warnings, &remarks);
	json_put_strings(data, "warnings", &warnings);
}

/* What weighs the graphs at first: the whole run's time, unless the user chose. */
static size_t first_metric(const struct workspace *workspace)
{
	const struct display_settings *display = &workspace->display;

	return display->order || display->picks_event ? metric_for_order(workspace, false)
						      : metric_of_run(workspace);
}

static json_object *page_data(struct view_set *set)
{
	json_object *data = json_envelope(set->workspace, NULL);
	size_t noted = 0;

	json_put_sum_layout(data, set->workspace);
	json_put_number(data, "metric", first_metric(set->workspace));
	each_view(view)
		if ((*view)->page_script && !set->error)
			put_view(data, set, *view, &noted);
	put_warnings(data, set->workspace);
	return data;
}

/* Prints the template up to `marker`, and returns what follows that. */
static const char *print_until(const char *template, const char *marker, FILE *out)
{
	const char *found = strstr(template, marker);

	fwrite(template, 1, found - template, out);
	return found + strlen(marker);
}

void page_print(struct view_set *set, FILE *out)
{
	json_object *data = page_data(set);
	struct json_writer writer = { out, .is_in_page = true };

	if (set->error) {
		json_object_put(data);
		return;
	}
	const char *rest = print_until(page_template, "{{style}}", out);

	fputs(page_style, out);
	each_view(view)
		fputs((*view)->page_style ?: "", out);
	rest = print_until(rest, "{{data}}", out);
	json_write_members(&writer, data);
	json_write_end(&writer);
	rest = print_until(rest, "{{script}}", out);
	fputs(script_start, out);
	each_view(view)
		fputs((*view)->page_script ?: "", out);
	fputs(script_end, out);
	fputs(rest, out);
}
