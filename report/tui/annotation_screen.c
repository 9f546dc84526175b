/* One function's instructions. */
#include "report/tui/annotation_lines.h"
#include "report/workspace/counts.h"

struct annotating {
	struct screen screen;
	uint32_t function;
	bool was_placed; /* the cursor has been put on its first line */
	struct annotator annotator;
	struct annotation_lines lines;
	u32_vector jumped_from; /* the indexes of instructions */
};

#define ANNOTATING(screen) ((struct annotating *)(screen))
#define LINES_OF(screen) (&ANNOTATING(screen)->lines)

static uint64_t identity(struct screen *screen, size_t index)
{
	return annotation_lines_identity(LINES_OF(screen), index);
}

/* The cursor keeps its line, or goes to the fold that has taken it. */
static void list_again(struct screen *screen)
{
	struct annotation_lines *lines = LINES_OF(screen);
	uint32_t instruction = annotation_lines_instruction(lines, screen->cursor);
	uint64_t current = identity(screen, screen->cursor);

	annotation_lines_list(lines, screen);
	screen->line_count = lines->document.lines.count;
	if (!screen_find_line(screen, current) && instruction != NO_ID)
		screen_keep_cursor_on(screen, lines->line_of.at[instruction]);
}

static void go_to_instruction(struct screen *screen, uint32_t index)
{
	struct annotation_lines *lines = LINES_OF(screen);

	if (index >= lines->annotation->instructions.count)
		return;
	if (lines->annotation->instructions.at[index].is_cold) {
		key_table_get(&lines->unfolded, lines->annotation->instructions.at[index].address);
		list_again(screen);
	}
	screen_go_to(screen, lines->line_of.at[index]);
}

static void go_to_rank(struct screen *screen, size_t rank)
{
	const u32_vector *by_heat = &LINES_OF(screen)->annotation->by_heat;

	if (by_heat->count)
		go_to_instruction(screen, by_heat->at[rank % by_heat->count]);
}

static void place_cursor(struct screen *screen)
{
	const struct annotation *annotation = LINES_OF(screen)->annotation;

	for (uint32_t i = 0; i < annotation->instructions.count; i++) {
		if (annotation->instructions.at[i].address + 1 == screen->cursor_identity) {
			go_to_instruction(screen, i);
			return;
		}
	}
	go_to_rank(screen, 0);
}

static void build(struct browser *browser, struct screen *screen)
{
	struct annotating *own = ANNOTATING(screen);
	struct workspace *workspace = browser->workspace;

	annotator_init(&own->annotator, workspace);
	own->lines.annotation = annotation_build(&own->annotator, own->function);
	if (own->lines.annotation->lacks_intel_syntax) {
		browser_say(browser, "%s", annotation_why_no_intel_syntax(workspace));
		workspace->display.intel_syntax = false;
		notes_forget(workspace);
	}
	annotation_lines_list(&own->lines, screen);
	screen->line_count = own->lines.document.lines.count;
	if (!own->was_placed)
		place_cursor(screen);
	own->was_placed = true;
}

/* So that it doesn't vanish in a fold, as its search ends or a live view cools. */
static void keep_current_line(struct screen *screen)
{
	struct annotation_lines *lines = LINES_OF(screen);
	const struct annotated_instruction *at = lines->document.lines.at[screen->cursor].section;

	if (at && !at->is_cold)
		key_table_get(&lines->unfolded, at->address);
}

static void follow_search(struct screen *screen)
{
	if (!screen->search)
		keep_current_line(screen);
	list_again(screen);
}

static void release(struct screen *screen)
{
	struct annotating *own = ANNOTATING(screen);

	keep_current_line(screen);
	annotation_lines_release(&own->lines);
	annotator_free(&own->annotator);
	own->annotator = (struct annotator){ 0 };
}

static void destroy(struct screen *screen)
{
	vector_free(&ANNOTATING(screen)->jumped_from);
	key_table_free(&LINES_OF(screen)->unfolded);
}

static void title(struct screen *screen, byte_buffer *text)
{
	struct annotating *own = ANNOTATING(screen);
	struct catalog *catalog = &own->lines.workspace->profile.catalog;

	buffer_printf(text, " [%s]",
		      percent_type_names[own->lines.workspace->display.percent_type]);
	vector_each(event, &catalog->events)
		buffer_printf(text, "%s %s", event == catalog->events.at ? "" : ",", event->name);
	buffer_printf(text, " in %s", catalog_function_name(catalog, own->function));
}

static enum style line(struct screen *screen, size_t index, byte_buffer *text)
{
	const struct document_line *at = &LINES_OF(screen)->document.lines.at[index];

	annotation_lines_put(LINES_OF(screen), index, screen->cursor, text);
	return at->is_heading ? STYLE_HEADING : style_for_heat(at->heat);
}

static struct span marked(struct screen *screen, size_t index)
{
	return annotation_lines_arrow(LINES_OF(screen), index, screen->cursor);
}

/* NULL on a fold, as on any other line that is no instruction. */
static const struct annotated_instruction *current_instruction(struct screen *screen)
{
	const struct annotated_instruction *at =
		LINES_OF(screen)->document.lines.at[screen->cursor].subject;

	return at && !at->is_cold ? at : NULL;
}

ACTION(step_through_heat)
{
	const struct annotation *annotation = LINES_OF(screen)->annotation;
	size_t rank = 0, count = annotation->by_heat.count;
	uint32_t current = current_instruction(screen)
				   ? annotation_lines_instruction(LINES_OF(screen), screen->cursor)
				   : NO_ID;

	while (rank < count && annotation->by_heat.at[rank] != current)
		rank++;
	if (!count)
		browser_say(browser, "No instruction here has %s.",
			    counts_noun(browser->workspace));
	go_to_rank(screen, key == 'H' || rank == count ? 0
			   : key == INPUT_TAB	       ? rank + 1
						       : rank + count - 1);
}

static void invalidate_annotations(struct screen *top)
{
	for (struct screen *each = top; each; each = each->below)
		if (each->kind == &annotation_screen)
			screen_invalidate(each);
}

ACTION(switch_percent_type)
{
	browser->workspace->display.percent_type ^=
		key == 'p' ? PERCENT_IS_GLOBAL : PERCENT_IS_BY_HITS;
	invalidate_annotations(screen);
}

ACTION(switch_syntax)
{
	browser->workspace->display.intel_syntax ^= true;
	invalidate_annotations(screen);
}

ACTION(unfold)
{
	go_to_instruction(screen, annotation_lines_instruction(LINES_OF(screen), screen->cursor));
}

ACTION(fold)
{
	uint32_t index = annotation_lines_instruction(LINES_OF(screen), screen->cursor);

	if (index == NO_ID)
		return;
	annotation_lines_fold(LINES_OF(screen), index);
	list_again(screen);
}

ACTION(fold_all)
{
	key_table_clear(&LINES_OF(screen)->unfolded);
	LINES_OF(screen)->unfold_all = key == 'E';
	list_again(screen);
}

/* A function with samples is the better goal than the stub that leads to it. */
static uint32_t find_callee(struct catalog *catalog, uint32_t caller,
			    const struct annotated_instruction *call)
{
	uint32_t binary = catalog->functions.at[caller].key.binary, by_name = NO_ID,
		 by_address = NO_ID;
	const char *bracket = strstr(call->text, " <");
	AUTO_FREE char *name =
		bracket ? must_strndup(bracket + 2, strlen(bracket) - 3) : must_strdup("");

	for (uint32_t id = 0; id < catalog->functions.count; id++) {
		const struct catalog_function *function = &catalog->functions.at[id];
		bool is_here = function->key.binary == binary;

		if (function->key.inlined || !function->key.start)
			continue;
		if (is_here && function->key.start == call->target &&
		    !strstr(function->key.name, "@plt"))
			by_address = id;
		else if (!is_here && *name && !strcmp(catalog_function_name(catalog, id), name))
			by_name = id;
	}
	if (by_address != NO_ID || by_name != NO_ID || !call->target)
		return by_address != NO_ID ? by_address : by_name;
	return key_table_intern(&catalog->functions,
				{ .name = string_table_intern(&catalog->strings, name),
				  .start = call->target,
				  .binary = binary });
}

ACTION(follow)
{
	struct annotating *own = ANNOTATING(screen);
	const struct annotated_instruction *at = current_instruction(screen);

	if (!at && own->lines.document.lines.at[screen->cursor].subject) {
		unfold(browser, screen, key);
		return;
	}
	if (at && at->jumps_to != NO_ID) {
		vector_push(&own->jumped_from,
			    annotation_lines_instruction(&own->lines, screen->cursor));
		go_to_instruction(screen, at->jumps_to);
		return;
	}
	uint32_t callee =
		at && (at->target || at->is_call)
			? find_callee(&browser->workspace->profile.catalog, own->function, at)
			: NO_ID;

	if (callee == NO_ID)
		browser_say(browser, "This is no jump or call that can be followed.");
	else
		browser_open_annotation(browser, callee, 0);
}

ACTION(go_back)
{
	u32_vector *from = &ANNOTATING(screen)->jumped_from;

	if (from->count)
		go_to_instruction(screen, from->at[--from->count]);
	else if (screen->below)
		browser_pop(browser);
}

ACTION(show_type)
{
	const struct annotated_instruction *at = current_instruction(screen);

	if (at && at->access.spot.type)
		browser_open_types(browser, &at->access);
	else
		browser_say(browser, "This line accesses no known type.");
}

static const struct key_binding keys[] = {
	{ { 'H' }, "H", "the hottest instruction", step_through_heat },
	{ { INPUT_TAB, INPUT_BACK_TAB },
	  "Tab Shift-Tab",
	  "the next hottest; the previous",
	  step_through_heat },
	{ { 'p', 'b' },
	  "p b",
	  "local or global percentages; by period or by hits",
	  switch_percent_type },
	{ { INPUT_ENTER, INPUT_RIGHT },
	  "Enter Right",
	  "follow the jump or call; unfold cold instructions",
	  follow },
	{ { INPUT_LEFT }, "Left", "back to where that was", go_back },
	{ { '+' }, "+", "unfold cold instructions", unfold },
	{ { '-' }, "-", "fold them again", fold },
	{ { 'E', 'C' }, "E C", "unfold all; fold all", fold_all },
	{ { '/' }, "/", "search, in folded instructions too", browser_ask_for_search },
	{ { 'i' }, "i", "Intel or AT&T syntax", switch_syntax },
	{ { 'T', 't' }, "T t", "the type that the instruction accesses", show_type },
};

const struct screen_kind annotation_screen = {
	.size = sizeof(struct annotating),
	.name = "Annotation",
	.hint = "H: hottest  Enter: follow  E: unfold  /: search  T: type  ?: help",
	.keys = keys,
	.key_count = ARRAY_SIZE(keys),
	.build = build,
	.release = release,
	.destroy = destroy,
	.follow_search = follow_search,
	.marked = marked,
	.title = title,
	.line = line,
	.identity = identity,
};

void browser_open_annotation(struct browser *browser, uint32_t function, uint64_t address)
{
	struct annotating *own = browser_push(browser, &annotation_screen);

	own->lines.workspace = browser->workspace;
	own->lines.unfold_all = browser->request->views->shows_cold;
	own->function = function;
	own->screen.cursor_identity = address ? address + 1 : 0;
}
