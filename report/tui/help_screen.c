/* Lists every key, beginning with those of the screen that help was asked from. */
#include "report/output/document.h"
#include "report/tui/screen.h"

struct help {
	struct screen screen;
	struct document document;
};

static void add_keys(struct document *document, const char *heading, const struct key_binding *keys,
		     size_t count)
{
	document_line(document, " %s", heading)->is_heading = true;
	for (size_t i = 0; i < count; i++)
		document_line(document, "   %-16s %s", keys[i].shown, keys[i].help);
}

static void build(struct browser *browser, struct screen *screen)
{
	const struct screen_kind *kinds[] = { screen->below->kind, &table_screen,
					      &annotation_screen, &type_screen, &view_screen };
	struct document *document = &((struct help *)screen)->document;

	(void)browser;
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (!i || kinds[i] != kinds[0])
			add_keys(document, kinds[i]->name, kinds[i]->keys, kinds[i]->key_count);
		if (!i) {
			add_keys(document, "Live view", live_keys, live_key_count);
			add_keys(document, "Everywhere", common_keys, common_key_count);
		}
	}
	add_keys(document, "After a search", search_keys, search_key_count);
	screen->line_count = document->lines.count;
}

static void release(struct screen *screen)
{
	document_free(&((struct help *)screen)->document);
}

static enum style line(struct screen *screen, size_t index, byte_buffer *text)
{
	const struct document_line *at = &((struct help *)screen)->document.lines.at[index];

	buffer_printf(text, "%s", at->text);
	return at->is_heading ? STYLE_HEADING : STYLE_PLAIN;
}

static uint64_t identity(struct screen *screen, size_t index)
{
	(void)screen;
	return index + 1;
}

const struct screen_kind help_screen = {
	.size = sizeof(struct help),
	.hint = "PgDn: more   q: back",
	.build = build,
	.release = release,
	.line = line,
	.identity = identity,
};
