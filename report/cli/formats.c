#include "report/cli/formats.h"

#include "report/export/folded.h"
#include "report/export/page/page.h"
#include "report/export/pprof.h"
#include "report/export/script.h"
#include "report/views/flame/stack_tree.h"

#define PRINTER(name)                                                                              \
	static struct error *name(struct view_set *set,                                            \
				  const struct view *view __attribute__((unused)), FILE *out)

void format_print_header(const struct workspace *workspace, FILE *out)
{
	AUTO(document_free) struct document document = { .out = out };

	document_add_header(&document, workspace);
	document_flush(&document);
}

PRINTER(print_text)
{
	AUTO(document_free) struct document document = { .out = out };

	if (set->workspace->display.header)
		format_print_header(set->workspace, out);
	view->to_text(view_model(set, view), &document);
	document_flush(&document);
	return NULL;
}

PRINTER(print_json)
{
	AUTO(string_vector_free) string_vector notes = { 0 };
	json_object *object = view_envelope(set, view), *rest = json_object_new_object();
	struct json_writer writer = { .out = out };

	gates_view.to_json(view_model(set, &gates_view), object);
	view->to_json(view_model(set, view), object);
	json_write_members(&writer, object);
	/* Printing may have added to these. */
	notes_list(set->workspace, &notes, &notes);
	if (notes.count)
		json_put_strings(rest, "warnings", &notes);
	json_write_members(&writer, rest);
	json_write_end(&writer);
	fputc('\n', out);
	return NULL;
}

PRINTER(print_sheet)
{
	AUTO(sheet_free) struct sheet sheet = { set->workspace, .out = out };

	view->to_sheet(view_model(set, view), &sheet);
	gates_view.to_sheet(view_model(set, &gates_view), &sheet);
	sheet_finish(&sheet);
	return NULL;
}

PRINTER(print_page)
{
	page_print(set, out);
	return NULL;
}

PRINTER(print_folded)
{
	folded_print(set->workspace, out);
	return NULL;
}

PRINTER(print_script)
{
	return script_print(set->workspace, out);
}

PRINTER(print_pprof)
{
	pprof_print(set->workspace, view->traits & VIEW_IS_ABOUT_TYPES, out);
	return NULL;
}

static bool has_sheet(const struct view *view)
{
	return view->to_sheet;
}

static bool is_on_page(const struct view *view)
{
	return view->page_script;
}

static bool is_table(const struct view *view)
{
	return view->traits & VIEW_HAS_KEYS;
}

static bool is_table_or_types(const struct view *view)
{
	return view->traits & (VIEW_HAS_KEYS | VIEW_IS_ABOUT_TYPES);
}

const struct format formats[FORMAT_COUNT] = {
	[FORMAT_TEXT] = { "text", NULL, print_text, .has_trees = true, .runs_live = true },
	[FORMAT_JSON] = { "json", NULL, print_json, .has_trees = true, .has_totals = true,
			  .runs_live = true },
	[FORMAT_CSV] = { "csv", has_sheet, print_sheet, .runs_live = true },
	[FORMAT_MARKDOWN] = { "markdown", has_sheet, print_sheet, .runs_live = true },
	[FORMAT_HTML] = { "html", is_on_page, print_page, .has_stacks = true, .has_totals = true },
	[FORMAT_FOLDED] = { "folded", is_table, print_folded, STACK_TREE_DETAILS, .is_export = true,
			    .has_stacks = true, .has_trees = true, .runs_live = true },
	[FORMAT_SCRIPT] = { "script", is_table, print_script,
			    DETAIL_CPU | DETAIL_TASK | DETAIL_FUNCTION | DETAIL_STACK,
			    .is_export = true, .reads_as_it_prints = true, .has_trees = true,
			    .has_times = true, .has_addresses = true },
	[FORMAT_PPROF] = { "pprof", is_table_or_types, print_pprof,
			   DETAIL_TASK | DETAIL_INSTRUCTION | DETAIL_STACK | DETAIL_HOST,
			   .is_export = true, .has_trees = true, .has_times = true,
			   .has_addresses = true },
};
