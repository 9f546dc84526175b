/* The data-type view, with members that fold. */
#include "common/base/text.h"
#include "report/tui/screen.h"
#include "report/views/members/type_printers.h"

struct browsing_types {
	struct screen screen;
	struct typed_access opened_at; /* its type is NULL if there is none */
	bool was_placed;
	char *subject; /* as in the request */
	struct type_report types;
	struct document document;
	u32_vector showing; /* lines of the document */
	KEY_TABLE(struct {
		uint64_t key;
		bool folded;
	}) folds;
	bool fold_all; /* the members that `folds` doesn't have */
};

#define TYPES_OF(screen) ((struct browsing_types *)(screen))

static const struct document_line *line_at(struct screen *screen, size_t index)
{
	return &TYPES_OF(screen)->document.lines.at[TYPES_OF(screen)->showing.at[index]];
}

static uint64_t identity(struct screen *screen, size_t index)
{
	return line_at(screen, index)->identity;
}

static bool is_folded(const struct browsing_types *own, const struct document_line *line)
{
	__auto_type fold = line->fold_length ? key_table_find(&own->folds, line->identity) : NULL;
	const struct type_entry *entry = line->section;

	return fold ? fold->folded
		    : line->fold_length && own->fold_all && line->subject != &entry->root;
}

static void list_lines(struct browsing_types *own)
{
	own->showing.count = 0;
	for (size_t i = 0; i < own->document.lines.count; i++) {
		vector_push(&own->showing, i);
		if (is_folded(own, &own->document.lines.at[i]))
			i += own->document.lines.at[i].fold_length;
	}
	own->screen.line_count = own->showing.count;
}

static void go_to_member(struct browsing_types *own, const struct member_node *node)
{
	size_t heading = 0;

	for (size_t i = 0; node && i < own->showing.count; i++) {
		heading = line_at(&own->screen, i)->is_heading ? i : heading;
		if (line_at(&own->screen, i)->subject == node) {
			own->screen.cursor = i;
			own->screen.top = heading;
		}
	}
}

static void build(struct browser *browser, struct screen *screen)
{
	struct browsing_types *own = TYPES_OF(screen);

	type_report_build(&own->types, browser->workspace, own->subject,
			  own->opened_at.spot.type ? &own->opened_at : NULL);
	screen->is_of_types = true;
	types_to_text(&own->types, &own->document);
	list_lines(own);
	if (!own->was_placed && own->opened_at.spot.type)
		go_to_member(own, type_report_find_member(&own->types, &own->opened_at));
	own->was_placed = true;
}

static void release(struct screen *screen)
{
	document_free(&TYPES_OF(screen)->document);
	type_report_free(&TYPES_OF(screen)->types);
}

static void destroy(struct screen *screen)
{
	vector_free(&TYPES_OF(screen)->showing);
	key_table_free(&TYPES_OF(screen)->folds);
	free(TYPES_OF(screen)->subject);
}

static enum style line(struct screen *screen, size_t index, byte_buffer *text)
{
	const struct document_line *at = line_at(screen, index);
	bool folded = is_folded(TYPES_OF(screen), at);

	buffer_printf(text, "%s%s", at->text, folded ? " ... };" : "");
	if (at->fold_length)
		text->at[0] = folded ? '+' : '-';
	return at->is_heading ? STYLE_HEADING : style_for_heat(at->heat);
}

ACTION(show_code)
{
	const struct document_line *at = line_at(screen, screen->cursor);
	const struct type_entry *entry = at->section;
	const struct cell_key *cell =
		entry ? type_report_hottest_access(&TYPES_OF(screen)->types, entry,
						   at->subject ?: &entry->root)
		      : NULL;

	if (cell)
		browser_open_annotation(browser, cell->function, cell_blamed_address(cell));
	else
		browser_say(browser, "No sampled code touches this.");
}

ACTION(fold)
{
	struct browsing_types *own = TYPES_OF(screen);
	const struct document_line *at = line_at(screen, screen->cursor);
	bool folded = is_folded(own, at);

	if (at->fold_length && !(key == INPUT_LEFT && folded)) {
		key_table_get(&own->folds, at->identity)->folded =
			key == INPUT_RIGHT ? false : key == '-' || !folded;
		list_lines(own);
	} else if (key == INPUT_ENTER) {
		show_code(browser, screen, key);
	} else if (key == INPUT_LEFT && screen->below) {
		browser_pop(browser);
	}
}

ACTION(fold_all)
{
	uint64_t current = identity(screen, screen->cursor);

	key_table_clear(&TYPES_OF(screen)->folds);
	TYPES_OF(screen)->fold_all = key == 'C';
	list_lines(TYPES_OF(screen));
	screen_find_line(screen, current);
}

ACTION(step_through_types)
{
	size_t step = key == INPUT_TAB ? 1 : screen->line_count - 1;

	do
		screen->cursor = (screen->cursor + step) % screen->line_count;
	while (!line_at(screen, screen->cursor)->is_heading);
	screen->top = screen->cursor;
}

static void set_subject(struct browser *browser, struct screen *screen, const char *text,
			bool is_done)
{
	(void)browser;
	if (!is_done || !text)
		return;
	screen_invalidate(screen);
	free(TYPES_OF(screen)->subject);
	TYPES_OF(screen)->subject = *text ? must_format("*%s*", text) : NULL;
	TYPES_OF(screen)->opened_at.spot.type = NULL;
	screen->cursor = screen->cursor_identity = 0;
}

ACTION(search)
{
	browser_ask(browser, "Only types with this in their name: ", "", set_subject);
}

static const struct key_binding keys[] = {
	{ { INPUT_ENTER, '+', INPUT_RIGHT },
	  "Enter + Right",
	  "fold or unfold; Enter on a plain member shows its code",
	  fold },
	{ { INPUT_LEFT, '-' }, "Left -", "fold", fold },
	{ { 'E', 'C' }, "E C", "unfold all; fold all", fold_all },
	{ { 'a' }, "a", "the hottest code that touches the member", show_code },
	{ { INPUT_TAB, INPUT_BACK_TAB },
	  "Tab Shift-Tab",
	  "the next type; the previous",
	  step_through_types },
	{ { '/' }, "/", "only some types, with the source lines behind each member", search },
};

const struct screen_kind type_screen = {
	.size = sizeof(struct browsing_types),
	.name = "Data types",
	.hint = "Enter: fold  a: code  Tab: next type  /: filter  q: back  ?: help",
	.keys = keys,
	.key_count = ARRAY_SIZE(keys),
	.build = build,
	.release = release,
	.destroy = destroy,
	.line = line,
	.identity = identity,
};

void browser_open_types(struct browser *browser, const struct typed_access *access)
{
	const char *subject = browser->top ? NULL : browser->request->views->subject;
	struct browsing_types *own = browser_push(browser, &type_screen);

	own->opened_at = access ? *access : own->opened_at;
	own->subject = subject ? must_strdup(subject) : NULL;
}

/* How much of `label` the member spells, after the `done` bytes that those around it do. */
static size_t spelled_by(const struct member_node *node, const char *label, size_t done)
{
	size_t start = done ? done + 1 : 0, end = start + strlen(node->name);

	if (!*node->name)
		return done;
	/* Members that one access touches together are joined by + or |. */
	return (!done || label[done] == '.') && text_starts_with(label + start, node->name) &&
			       strchr(".+|", label[end])
		       ? end
		       : 0;
}

struct labelled_member {
	const struct member_node *node;
	size_t length; /* of the label's start that names it */
};

static void find_labelled(const struct member_node *node, const char *label, size_t done,
			  struct labelled_member *best)
{
	size_t length = spelled_by(node, label, done);

	if (length > best->length)
		*best = (struct labelled_member){ node, length };
	for (size_t i = 0; length && i < node->member_count; i++)
		find_labelled(&node->members[i], label, length, best);
}

bool browser_open_member(struct browser *browser, const char *label)
{
	struct browsing_types *own = browser_push(browser, &type_screen);
	struct labelled_member best = { 0 };

	browser_build(browser);
	vector_each(entry, &own->types.types)
		find_labelled(&entry->root, label, 0, &best);
	if (best.node)
		go_to_member(own, best.node);
	else
		browser_pop(browser);
	return best.node;
}
