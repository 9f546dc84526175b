/* terminal: ncurses, and the promise that the terminal is put back however the program ends. */
#pragma once

#include "common/base/error.h"

/* Keys are Unicode characters, or one of these. */
enum {
	INPUT_NONE = -1,
	INPUT_GONE = -2, /* the terminal has hung up */
	INPUT_TAB = '\t',
	INPUT_ENTER = '\n',
	INPUT_ESCAPE = 27,
	INPUT_UP = 0x110000,
	INPUT_DOWN,
	INPUT_LEFT,
	INPUT_RIGHT,
	INPUT_PAGE_UP,
	INPUT_PAGE_DOWN,
	INPUT_HOME,
	INPUT_END,
	INPUT_BACK_TAB,
	INPUT_BACKSPACE,
	INPUT_RESIZE,
};

enum style {
	STYLE_PLAIN,
	STYLE_WARM,
	STYLE_HOT,
	STYLE_HEADING,
	STYLE_BAR,
	STYLE_CURSOR,
	STYLE_MARKED,
};

struct terminal;

/* Whether there is a terminal to draw on and to read keys from. */
bool terminal_is_available(void);
struct error *terminal_open(struct terminal **ret);
void terminal_close(struct terminal *terminal);

/* Only to wait on: it is readable after a key or a resize. */
int terminal_input_fd(const struct terminal *terminal);
/* Doesn't wait. */
int terminal_read_key(struct terminal *terminal);
/* The same, but it leaves a resize for later, so another thread may go on asking for the size. */
int terminal_read_typed_key(struct terminal *terminal);

int terminal_rows(void);
int terminal_columns(void);
/* Fills a whole row with printable `text`, less its first `skipped` columns, and `at_right`. */
void terminal_put_row(struct terminal *terminal, int row, const char *text, size_t skipped,
		      const char *at_right, enum style style);
/* Restyles part of a row that has been put. */
void terminal_mark(struct terminal *terminal, int row, size_t column, size_t width,
		   enum style style);
/* `in_full` also paints over what other programs may have written. */
void terminal_show(bool in_full);
