/*
 * screen: one page of the browser: a list of lines with a cursor. The browser keeps a stack of
 * them, moves the cursor and draws; each kind supplies its lines and its own keys.
 */
#pragma once

#include "report/tui/browser.h"
#include "report/tui/terminal.h"
#include "report/workspace/metrics.h"

struct browser;
struct screen;

/* One row of a table that drives both the keys and the help. */
struct key_binding {
	int keys[3];
	const char *shown; /* how the help names them */
	const char *help;
	void (*act)(struct browser *browser, struct screen *screen, int key);
};

/* Begins the definition of what a key does. */
#define ACTION(name)                                                                               \
	static void name(struct browser *browser __attribute__((unused)),                          \
			 struct screen *screen __attribute__((unused)),                            \
			 int key __attribute__((unused)))

/* Some of a line's columns. */
struct span {
	size_t first;
	size_t width;
};

struct screen_kind {
	size_t size; /* of the struct that begins with a screen */
	const char *name;
	const char *hint; /* for the bottom line */
	const struct key_binding *keys;
	size_t key_count;
	/* Builds the model from the report, and sets `line_count`; `release` frees it. */
	void (*build)(struct browser *browser, struct screen *screen);
	void (*release)(struct screen *screen);
	/* These five may be NULL. The first is a quicker way to follow a new sort event. */
	void (*reorder)(struct browser *browser, struct screen *screen);
	void (*destroy)(struct screen *screen);
	void (*follow_search)(struct screen *screen); /* shows any hidden lines that match */
	struct span (*marked)(struct screen *screen, size_t index); /* what stands out in a line */
	void (*title)(struct screen *screen, byte_buffer *text);    /* stays above the lines */
	enum style (*line)(struct screen *screen, size_t index, byte_buffer *text);
	/* The same for the same line after a rebuild; or 0. */
	uint64_t (*identity)(struct screen *screen, size_t index);
};

struct screen {
	const struct screen_kind *kind;
	struct screen *below;
	bool is_built;
	bool is_of_types; /* as for metric_for_order() */
	size_t line_count;
	size_t cursor;
	size_t top;
	size_t left;
	uint64_t cursor_identity; /* while it is not built */
	bool cursor_is_idle;	  /* nobody chose its row, so the page needn't follow it */
	struct filter filter;	  /* the report's, while this screen is on top */
	char *zoom;		  /* what it is narrowed to, or NULL */
	char *search;		  /* what n and N look for, or NULL */
	uint64_t search_origin;	  /* the identity of the line where that was typed */
};

struct prompt {
	const char *label; /* NULL if there is none */
	byte_buffer text;
	/* Called after each change, and then once more when it is done; NULL text if cancelled. */
	void (*answer)(struct browser *browser, struct screen *screen, const char *text,
		       bool is_done);
};

struct waiting {
	VECTOR(int) keys; /* that came during work */
	size_t taken;
	bool may_be_typing; /* those may be a prompt's text */
	bool has_drawn;	    /* a screen */
};

struct browser {
	struct workspace *workspace;
	const struct browser_request *request;
	struct terminal *terminal;
	struct live *live; /* or NULL */
	struct screen *top;
	struct prompt prompt;
	struct waiting waiting;
	char *message; /* shown until the next key */
	bool has_read_base;
	bool zeroing;
	bool frozen;
	bool explains_filters; /* the message is from the last refresh, and about them */
	bool repaint;
};

extern const struct screen_kind table_screen, type_screen, annotation_screen, view_screen,
	help_screen;

/* Zeroed but for the screen itself, which has the filter of the one below. Not yet built. */
void *browser_push(struct browser *browser, const struct screen_kind *kind);
void browser_pop(struct browser *browser);
/* Builds the top screen if need be, with its cursor on the line where it was. */
void browser_build(struct browser *browser);
/* Notes the cursor's line and frees the model, which the next draw builds again. */
void screen_invalidate(struct screen *screen);
void browser_invalidate_all(struct browser *browser);
/* For when the cursor's line has moved: the page moves with it. */
void screen_keep_cursor_on(struct screen *screen, size_t line);
/* False if it has no such line. */
bool screen_find_line(struct screen *screen, uint64_t identity);
/* Scrolls only if that line is off the page. */
void screen_go_to(struct screen *screen, size_t line);
PRINTF_LIKE(2) void browser_say(struct browser *browser, const char *format, ...);
void browser_ask(struct browser *browser, const char *label, const char *text,
		 __typeof__(((struct prompt *)0)->answer) answer);
enum style style_for_heat(double percent);

void browser_open_table(struct browser *browser);
/* With `access`, the cursor starts on that member. */
void browser_open_types(struct browser *browser, const struct typed_access *access);
/* The same by a label, such as "struct node.next". False if no such type is shown. */
bool browser_open_member(struct browser *browser, const char *label);
/* The cursor starts at `address`, or if that is 0 on the hottest instruction. */
void browser_open_annotation(struct browser *browser, uint32_t function, uint64_t address);
/* Shows the view's text, above another screen. The error says why it can't be had. */
struct error *browser_open_view(struct browser *browser, const struct view *view);

/* links.c */
void browser_follow_link(struct browser *browser, struct document_link link);
/* search.c. For a screen whose lines all have an identity. */
extern const struct key_binding search_keys[];
extern const size_t search_key_count;
void browser_ask_for_search(struct browser *browser, struct screen *screen, int key);
/* Where the screen's search first matches; of no width if it doesn't, or there is none. */
struct span search_find(const struct screen *screen, const char *text);
/* browser_keys.c */
extern const struct key_binding common_keys[], live_keys[];
extern const size_t common_key_count, live_key_count;
void browser_take_key(struct browser *browser, int key);
/* browser_wait.c. During work, the terminal is another thread's, but for its size. */
void browser_start_watching(struct browser *browser);
void browser_stop_watching(struct browser *browser);
void browser_begin_work(struct browser *browser);
void browser_end_work(struct browser *browser);
int browser_next_key(struct browser *browser);
/* browser_draw.c. The top screen must be built. */
void browser_draw(struct browser *browser);
size_t browser_page_size(const struct screen *screen);
