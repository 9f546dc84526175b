#include "report/export/page/page.h"

#include "report/workspace/shortfalls.h"

EMBED(page_template, EMBEDDED_FILE("report/export/page/page.html"));
EMBED(page_style, EMBEDDED_FILE("report/export/page/page.css"));
EMBED(script_start, EMBEDDED_FILE("report/export/page/elements.js"));
EMBED(script_end, EMBEDDED_FILE("report/export/page/page.js"));

static void put_notes(json_object *data, struct workspace *workspace)
{
	AUTO(string_vector_free) string_vector warnings = { 0 }, remarks = { 0 };

	shortfalls_as_sentence(&workspace->profile, &warnings);
	notes_list(workspace, &warnings, &remarks);
	json_put_strings(data, "warnings", &warnings);
	json_put_strings(data, "remarks", &remarks);
}

static json_object *page_data(struct view_set *set)
{
	json_object *data = json_object_new_object();

	json_put_number(data, "metric", metric_for_order(set->workspace, false));
	json_put(data, "percent_of_total",
		 json_object_new_boolean(set->request->table.percent_of_total));
	vector_each(event, &set->workspace->deepest_counts)
		json_append(data, "deepest",
			    json_object_new_string(metric_name(set->workspace, *event)));
	each_figure(figure, set->workspace) {
		json_object *entry = json_append(data, "figures", json_object_new_object());

		json_put_text(entry, "name", figure->name);
		json_put_number(entry, "decimals", figure_decimals(figure));
		json_put_text(entry, "overall", figure->overall ? figure->title : NULL);
		json_put(entry, "is_percent",
			 json_object_new_boolean(figure->unit == UNIT_PERCENT));
	}
	each_view(view) {
		if (!(*view)->page_script)
			continue;
		view_add_notes(set, *view);
		(*view)->to_json(view_model(set, *view),
				 json_put(data, (*view)->name, view_envelope(set, *view)));
	}
	put_notes(data, set->workspace);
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
	const char *rest = print_until(page_template, "{{style}}", out);

	fputs(page_style, out);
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
