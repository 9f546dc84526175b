/* Finds text in the lines of a screen, as a pager does. */
#include <ctype.h>
#include <wchar.h>
#include <wctype.h>

#include "common/base/text.h"
#include "report/tui/screen.h"

/*
 * The end of the match that begins at `text`, or NULL. Case doesn't matter, and a space stands for
 * any number of them, since columns are padded: "mov rax" finds "mov     rax".
 */
static const char *match_at(const char *text, const char *wanted)
{
	while (*wanted) {
		wchar_t ours, theirs;
		size_t our_length = mbrtowc(&ours, text, MB_LEN_MAX, &(mbstate_t){ 0 }),
		       their_length = mbrtowc(&theirs, wanted, MB_LEN_MAX, &(mbstate_t){ 0 });

		if (MAX(our_length, their_length) > MB_LEN_MAX ||
		    towlower(ours) != towlower(theirs))
			return NULL;
		text += ours == ' ' ? strspn(text, " ") : our_length;
		wanted += ours == ' ' ? strspn(wanted, " ") : their_length;
	}
	return text;
}

struct span search_find(const struct screen *screen, const char *text)
{
	for (const char *start = text; screen->search && *start; start++) {
		/* A large function has megabytes of text, which is searched at each key. */
		if (isascii(*start | *screen->search) &&
		    tolower(*start) != tolower(*screen->search))
			continue;
		const char *end = match_at(start, screen->search);

		if (end)
			return (struct span){ text_width_of_part(text, start - text),
					      text_width_of_part(start, end - start) };
	}
	return (struct span){ 0 };
}

static void list_matches(struct screen *screen, u32_vector *lines)
{
	AUTO_VECTOR byte_buffer text = { 0 };

	for (size_t i = 0; i < screen->line_count; i++) {
		text.count = 0;
		screen->kind->line(screen, i, &text);
		if (search_find(screen, buffer_string(&text)).width)
			vector_push(lines, i);
	}
}

/* To the first match from line `from` on, or to the last one before it; round the ends. */
static void go_to_match(struct browser *browser, struct screen *screen, size_t from, bool backwards)
{
	AUTO_VECTOR u32_vector lines = { 0 };

	list_matches(screen, &lines);
	if (!lines.count) {
		browser_say(browser, "No line has '%s'.", screen->search);
		return;
	}
	size_t later = vector_partition_point(line, &lines, *line < from),
	       rank = (later + lines.count - backwards) % lines.count;

	screen_go_to(screen, lines.at[rank]);
	browser_say(browser, "Match %zu of %zu for '%s'.  n: next  N: previous  Esc: end", rank + 1,
		    lines.count, screen->search);
}

static void set_search(struct screen *screen, const char *text)
{
	AUTO_FREE char *copy = must_strdup(text);
	const char *trimmed = text_trim(copy);

	free(screen->search);
	screen->search = *trimmed ? must_strdup(trimmed) : NULL;
	if (screen->kind->follow_search)
		screen->kind->follow_search(screen);
}

static void search_as_typed(struct browser *browser, struct screen *screen, const char *text,
			    bool is_done)
{
	(void)is_done;
	screen_find_line(screen, screen->search_origin);
	set_search(screen, text ?: "");
	if (screen->search)
		go_to_match(browser, screen, screen->cursor, false);
}

void browser_ask_for_search(struct browser *browser, struct screen *screen, int key)
{
	(void)key;
	screen->search_origin = screen->kind->identity(screen, screen->cursor);
	browser_ask(browser, "Search: ", "", search_as_typed);
}

ACTION(step_through_matches)
{
	go_to_match(browser, screen, screen->cursor + (key == 'n'), key == 'N');
}

ACTION(end_search)
{
	set_search(screen, "");
}

const struct key_binding search_keys[] = {
	{ { 'n', 'N' }, "n N", "the next match; the previous", step_through_matches },
	{ { INPUT_ESCAPE }, "Esc", "end the search", end_search },
};

const size_t search_key_count = ARRAY_SIZE(search_keys);
