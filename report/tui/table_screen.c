/* The nested table, with its call trees. */
#include "report/tui/screen.h"
#include "report/tui/table_lines.h"
#include "report/views/table/table_layout.h"
#include "report/workspace/counts.h"

struct table {
	struct screen screen;
	sort_key_vector keys;
	struct hist_request request;
	struct hist hist;
	struct table_layout layout;
	struct table_lines lines;
};

#define TABLE_OF(screen) ((struct table *)(screen))

static void lay_out(struct table *table)
{
	table_layout_free(&table->layout);
	table_layout_measure(&table->layout, &table->hist, terminal_columns());
	table_layout_compact(&table->layout, terminal_columns());
}

static void release(struct screen *screen)
{
	struct table *table = TABLE_OF(screen);

	table_layout_free(&table->layout);
	hist_free(&table->hist);
	table->hist = (struct hist){ 0 };
}

static void build(struct browser *browser, struct screen *screen)
{
	struct table *table = TABLE_OF(screen);

	table->lines.has_stacks = workspace_has_stacks(browser->workspace);
	/* Trees need debug info, so they wait until one is asked for. */
	for (bool again = true; again;) {
		release(screen);
		table->request.with_trees = table->lines.wants_trees;
		hist_build(&table->hist, browser->workspace, table->request);
		table_lines_list(&table->lines, &table->hist);
		again = table->lines.wants_trees && !table->request.with_trees;
	}
	screen->is_of_types = table->hist.type_level;
	lay_out(table);
	screen->line_count = table->lines.lines.count;
}

static void destroy(struct screen *screen)
{
	vector_free(&TABLE_OF(screen)->keys);
	table_lines_free(&TABLE_OF(screen)->lines);
}

static uint64_t identity(struct screen *screen, size_t index)
{
	return table_line_identity(&TABLE_OF(screen)->lines.lines.at[index],
				   &TABLE_OF(screen)->hist);
}

static const struct table_line *current_line(struct screen *screen)
{
	return screen->line_count ? &TABLE_OF(screen)->lines.lines.at[screen->cursor] : NULL;
}

/* Within one hist, that is quicker than by identity. A call that is gone leaves its row. */
static size_t find_again(const struct table_lines *lines, struct table_line old)
{
	size_t found = 0;

	for (size_t i = 0; i < lines->lines.count; i++) {
		const struct table_line *line = &lines->lines.at[i];

		if (line->row == old.row && (!line->call || line->identity == old.identity))
			found = i;
	}
	return found;
}

static void list_again(struct screen *screen)
{
	struct table *table = TABLE_OF(screen);
	struct table_line old =
		screen->line_count ? *current_line(screen) : (struct table_line){ 0 };

	table_lines_list(&table->lines, &table->hist);
	screen->line_count = table->lines.lines.count;
	screen_keep_cursor_on(screen, find_again(&table->lines, old));
	if (table->lines.wants_trees && !table->request.with_trees)
		screen_invalidate(screen);
}

static void reorder(struct browser *browser, struct screen *screen)
{
	(void)browser;
	hist_reorder(&TABLE_OF(screen)->hist);
	/* Of counts, the event that orders the rows may have had no column. */
	lay_out(TABLE_OF(screen));
	screen->line_count = 0;
	list_again(screen);
}

static void title(struct screen *screen, byte_buffer *text)
{
	buffer_printf(text, "   ");
	table_layout_titles(&TABLE_OF(screen)->layout, false, text);
}

static enum style line(struct screen *screen, size_t index, byte_buffer *text)
{
	struct table *table = TABLE_OF(screen);
	const struct table_line *at = &table->lines.lines.at[index];
	const struct cost *costs = at->call ? at->call->costs : hist_costs(&table->hist, at->row);
	const struct workspace *workspace = table->hist.workspace;

	vector_push(text, !at->can_unfold ? ' ' : at->is_unfolded ? '-' : '+');
	if (at->call)
		table_layout_call(&table->layout, at->row, at->tree, at->call, at->indent, text);
	else
		table_layout_row(&table->layout, at->row, text);
	return style_for_heat(metric_percent(workspace, hist_metric(&table->hist), costs));
}

static void set_fold(struct screen *screen, bool unfolded)
{
	key_table_get(&TABLE_OF(screen)->lines.folds, identity(screen, screen->cursor))->unfolded =
		unfolded;
	list_again(screen);
}

/* NULL if the row has no samples of its own. */
static const struct cell_key *typical_cell(struct screen *screen, const char *key_name)
{
	return current_line(screen)
		       ? hist_typical_cell(&TABLE_OF(screen)->hist, current_line(screen)->row,
					   sort_key_named(key_name))
		       : NULL;
}

static uint32_t current_function(struct screen *screen)
{
	const struct table_line *at = current_line(screen);
	uint32_t function = !at	       ? NO_ID
			    : at->call ? at->call->function
				       : hist_function(&TABLE_OF(screen)->hist, at->row);
	const struct cell_key *cell = function == NO_ID ? typical_cell(screen, "sym") : NULL;

	return cell ? cell->function : function == CUT_FUNCTION ? NO_ID : function;
}

ACTION(annotate)
{
	uint32_t function = current_function(screen);

	if (function == NO_ID)
		browser_say(browser, "There is no function here.");
	else if (catalog_is_inlined(&browser->workspace->profile.catalog, function))
		browser_say(browser, "This function is inlined: annotate its caller.");
	else
		browser_open_annotation(browser, function, 0);
}

ACTION(unfold)
{
	const struct table_line *at = current_line(screen);

	if (at && at->can_unfold)
		set_fold(screen, key == INPUT_RIGHT || !at->is_unfolded);
	else if (key == INPUT_ENTER)
		annotate(browser, screen, key);
}

static size_t nesting_of(const struct table *table, const struct table_line *line)
{
	return table->hist.rows.at[line->row].level + (line->call ? 1 + line->indent : 0);
}

ACTION(fold)
{
	struct table *table = TABLE_OF(screen);
	const struct table_line *at = current_line(screen), *above = at;

	if (at && at->is_unfolded) {
		set_fold(screen, false);
		return;
	}
	while (above && above > table->lines.lines.at &&
	       nesting_of(table, above) >= nesting_of(table, at))
		above--;
	if (above && nesting_of(table, above) < nesting_of(table, at))
		screen->cursor = above - table->lines.lines.at;
	else if (screen->below && key == INPUT_LEFT)
		browser_pop(browser);
}

ACTION(fold_all)
{
	key_table_clear(&TABLE_OF(screen)->lines.folds);
	TABLE_OF(screen)->lines.unfold_all = key == 'E';
	list_again(screen);
}

static void set_search(struct browser *browser, struct screen *screen, const char *text,
		       bool is_done)
{
	struct table_lines *lines = &TABLE_OF(screen)->lines;

	free(lines->search);
	lines->search = text && *text ? must_strdup(text) : NULL;
	list_again(screen);
	if (is_done && lines->search)
		browser_say(browser, "Only names with '%s'; / and Enter shows all again.", text);
}

ACTION(search)
{
	browser_ask(browser, "Filter by name: ", "", set_search);
}

static void set_keys(struct browser *browser, struct screen *screen, const char *text, bool is_done)
{
	struct table *table = TABLE_OF(screen);
	AUTO_VECTOR sort_key_vector keys = { 0 };

	if (!is_done || !text || !*text)
		return;
	AUTO(error_destroy_at) struct error *error = sort_keys_parse(text, &keys);

	vector_each(key, &keys)
		if (!error && (*key)->details & ~browser->workspace->load->tally.details)
			error = error_new("%s must be given with --sort from the start",
					  (*key)->name);
	if (error) {
		browser_say(browser, "%s", error->message);
		return;
	}
	screen_invalidate(screen);
	table->keys.count = 0;
	vector_each(key, &keys)
		vector_push(&table->keys, *key);
	table->request.flat = browser->request->keeps_flat;
	screen->cursor = screen->cursor_identity = 0;
}

ACTION(change_keys)
{
	browser_ask(browser, "Sort keys, such as cpu,pid,sym: ", "", set_keys);
}

ACTION(toggle_mode)
{
	struct hist_request *request = &TABLE_OF(screen)->request;

	screen_invalidate(screen);
	*(key == 'c'   ? &request->inclusive
	  : key == 'F' ? &request->flat
		       : &request->percent_of_total) ^= true;
}

static struct table *push_table(struct browser *browser, const sort_key_vector *keys,
				struct hist_request request)
{
	struct table *table = browser_push(browser, &table_screen);

	vector_each(key, keys)
		vector_push(&table->keys, *key);
	table->request = request;
	table->request.keys = &table->keys;
	table->screen.cursor_is_idle = true;
	return table;
}

/* Returns the new screen's filter, for the caller to narrow. */
static struct filter *zoom(struct browser *browser, struct screen *screen, const char *name)
{
	struct screen *zoomed =
		&push_table(browser, &TABLE_OF(screen)->keys, TABLE_OF(screen)->request)->screen;

	free(zoomed->zoom);
	zoomed->zoom = must_format("%s%s%s", screen->zoom ?: "", screen->zoom ? " in " : "", name);
	return &zoomed->filter;
}

static void narrow_numbers(u32_vector *numbers, uint32_t number)
{
	numbers->count = 0;
	vector_push(numbers, number);
}

static void narrow_names(string_vector *names, const char *name)
{
	string_vector_free(names);
	vector_push(names, must_strdup(name));
}

ACTION(zoom_into_task)
{
	const struct catalog *catalog = &browser->workspace->profile.catalog;
	const struct cell_key *cell = typical_cell(screen, key == 't' ? "tid" : "pid");

	if (!cell) {
		browser_say(browser, "This row has no %s of its own.",
			    counts_noun(browser->workspace));
		return;
	}
	const struct catalog_thread *thread = catalog_thread_of(catalog, cell->task);
	const struct catalog_process *process = catalog_process_of(catalog, cell->task);
	AUTO_FREE char *name =
		key == 't' ? must_format("thread %u:%s", thread->key.tid, thread->name.text)
			   : must_format("process %u:%s", process->key.pid, process->name.text);
	struct filter *filter = zoom(browser, screen, name);

	narrow_numbers(key == 't' ? &filter->tids : &filter->pids,
		       key == 't' ? thread->key.tid : process->key.pid);
}

ACTION(zoom_into_binary)
{
	struct catalog *catalog = &browser->workspace->profile.catalog;
	uint32_t function = current_function(screen);

	if (function != NO_ID) {
		const char *name =
			catalog_binary_name(catalog, catalog->functions.at[function].key.binary);

		narrow_names(&zoom(browser, screen, name)->dsos, name);
	}
}

ACTION(show_types)
{
	browser_open_types(browser, NULL);
}

static const struct key_binding keys[] = {
	{ { INPUT_ENTER, '+', INPUT_RIGHT },
	  "Enter + Right",
	  "unfold or fold; Enter on a last row annotates",
	  unfold },
	{ { INPUT_LEFT, '-' }, "Left -", "fold, or go up a level", fold },
	{ { 'E', 'C' }, "E C", "unfold all; fold all", fold_all },
	{ { 'a' }, "a", "annotate the function", annotate },
	{ { 'T' }, "T", "data types", show_types },
	{ { '/' }, "/", "filter by name", search },
	{ { 't', 'p' }, "t p", "zoom into the row's busiest thread; process", zoom_into_task },
	{ { 'd' }, "d", "zoom into the row's binary", zoom_into_binary },
	{ { 's' }, "s", "change the sort keys", change_keys },
	{ { 'c', 'F', '%' },
	  "c F %",
	  "inclusive cost; flat or nested; share of parent or total",
	  toggle_mode },
};

const struct screen_kind table_screen = {
	.size = sizeof(struct table),
	.name = "Table",
	.hint = "Enter: unfold  a: annotate  T: types  S: summary  /: filter  ?: help",
	.keys = keys,
	.key_count = ARRAY_SIZE(keys),
	.build = build,
	.release = release,
	.reorder = reorder,
	.destroy = destroy,
	.title = title,
	.line = line,
	.identity = identity,
};

void browser_open_table(struct browser *browser)
{
	push_table(browser, browser->request->views->table.keys, browser->request->views->table);
}
