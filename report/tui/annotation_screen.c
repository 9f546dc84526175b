/* One function's instructions. */
#include "report/tui/screen.h"
#include "report/views/annotation/annotation_printers.h"
#include "report/workspace/counts.h"

struct annotating {
	struct screen screen;
	struct workspace *workspace;
	uint32_t function;
	bool was_placed; /* the cursor has been put on its first line */
	struct annotator annotator;
	struct annotation *annotation;
	struct document document;
	u64_vector jumped_from; /* the identities of lines */
};

#define ANNOTATING(screen) ((struct annotating *)(screen))

static uint64_t identity(struct screen *screen, size_t index)
{
	return ANNOTATING(screen)->document.lines.at[index].identity;
}

static bool go_to_identity(struct screen *screen, uint64_t wanted)
{
	size_t top = screen->top;

	if (!screen_find_line(screen, wanted))
		return false;
	screen->top = top;
	screen_go_to(screen, screen->cursor);
	return true;
}

static void go_to_rank(struct screen *screen, size_t rank)
{
	const struct annotation *annotation = ANNOTATING(screen)->annotation;

	if (annotation->by_heat.count)
		go_to_identity(screen,
			       annotation->instructions
					       .at[annotation->by_heat
							   .at[rank % annotation->by_heat.count]]
					       .address +
				       1);
}

static void build(struct browser *browser, struct screen *screen)
{
	struct annotating *own = ANNOTATING(screen);

	annotator_init(&own->annotator, browser->workspace);
	own->annotation = annotation_build(&own->annotator, own->function);
	annotation_to_text(own->annotation, browser->workspace, &own->document);
	screen->line_count = own->document.lines.count;
	if (!own->was_placed && !go_to_identity(screen, screen->cursor_identity))
		go_to_rank(screen, 0);
	own->was_placed = true;
}

static void release(struct screen *screen)
{
	struct annotating *own = ANNOTATING(screen);

	document_free(&own->document);
	annotation_destroy(own->annotation);
	annotator_free(&own->annotator);
	own->annotator = (struct annotator){ 0 };
}

static void destroy(struct screen *screen)
{
	vector_free(&ANNOTATING(screen)->jumped_from);
}

static void title(struct screen *screen, byte_buffer *text)
{
	struct annotating *own = ANNOTATING(screen);
	struct catalog *catalog = &own->workspace->profile.catalog;

	buffer_printf(text, " [%s]", percent_type_names[own->workspace->display.percent_type]);
	vector_each(event, &catalog->events)
		buffer_printf(text, "%s %s", event == catalog->events.at ? "" : ",", event->name);
	buffer_printf(text, " in %s", catalog_function_name(catalog, own->function));
}

static enum style line(struct screen *screen, size_t index, byte_buffer *text)
{
	const struct document_line *at = &ANNOTATING(screen)->document.lines.at[index];

	buffer_printf(text, "%s", at->text);
	return at->is_heading ? STYLE_HEADING : style_for_heat(at->heat);
}

static const struct annotated_instruction *current_instruction(struct screen *screen)
{
	return ANNOTATING(screen)->document.lines.at[screen->cursor].subject;
}

ACTION(step_through_heat)
{
	const struct annotation *annotation = ANNOTATING(screen)->annotation;
	size_t rank = 0, count = annotation->by_heat.count;

	while (rank < count && &annotation->instructions.at[annotation->by_heat.at[rank]] !=
				       current_instruction(screen))
		rank++;
	if (!count)
		browser_say(browser, "No instruction here has %s.",
			    counts_noun(browser->workspace));
	go_to_rank(screen, key == 'H' || rank == count ? 0
			   : key == INPUT_TAB	       ? rank + 1
						       : rank + count - 1);
}

ACTION(switch_percent_type)
{
	browser->workspace->display.percent_type ^=
		key == 'p' ? PERCENT_IS_GLOBAL : PERCENT_IS_BY_HITS;
	for (struct screen *each = screen; each; each = each->below)
		if (each->kind == &annotation_screen)
			screen_invalidate(each);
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

	if (at && at->target && !at->is_call && go_to_identity(screen, at->target + 1)) {
		vector_push(&own->jumped_from, at->address + 1);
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
	u64_vector *from = &ANNOTATING(screen)->jumped_from;

	if (from->count)
		go_to_identity(screen, from->at[--from->count]);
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
	{ { INPUT_ENTER, INPUT_RIGHT }, "Enter Right", "follow the jump or call", follow },
	{ { INPUT_LEFT }, "Left", "back to where that was", go_back },
	{ { 'T', 't' }, "T t", "the type that the instruction accesses", show_type },
};

const struct screen_kind annotation_screen = {
	.size = sizeof(struct annotating),
	.name = "Annotation",
	.hint = "H: hottest  Tab: next  Enter: follow  T: type  q: back  ?: help",
	.keys = keys,
	.key_count = ARRAY_SIZE(keys),
	.build = build,
	.release = release,
	.destroy = destroy,
	.title = title,
	.line = line,
	.identity = identity,
};

void browser_open_annotation(struct browser *browser, uint32_t function, uint64_t address)
{
	struct annotating *own = browser_push(browser, &annotation_screen);

	own->workspace = browser->workspace;
	own->function = function;
	own->screen.cursor_identity = address ? address + 1 : 0;
}
