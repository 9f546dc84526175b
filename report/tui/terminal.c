#include "report/tui/terminal.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <termios.h>

#include "common/base/bundle.h"
#include "common/base/text.h"

enum {
	ESCAPE_DELAY_MS = 25,
	WARM_PAIR = 1,
	HOT_PAIR,
	MARKED_PAIR,
};

static const int fatal_signals[] = { SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGPIPE, SIGABRT,
				     SIGSEGV, SIGBUS,  SIGFPE,	SIGILL,	 SIGUSR1, SIGUSR2,
				     SIGALRM, SIGXCPU, SIGXFSZ, SIGTRAP, SIGSYS };

struct terminal {
	FILE *keys;
	int resizes;
	int keys_or_resizes;
	sigset_t old_mask;
	SCREEN *screen;
	bool in_colour;
	struct sigaction old_actions[ARRAY_SIZE(fatal_signals)];
};

/* A signal handler can be given nothing else, and can't call ncurses. */
static struct {
	struct termios modes;
	char sequence[256];
} restoration;

static void restore(void)
{
	if (write(STDOUT_FILENO, restoration.sequence, strlen(restoration.sequence)) >= 0)
		tcsetattr(STDOUT_FILENO, TCSANOW, &restoration.modes);
}

static void restore_and_die(int number)
{
	restore();
	raise(number);
}

static void catch_signals(struct terminal *terminal)
{
	struct sigaction action = { .sa_handler = restore_and_die,
				    .sa_flags = SA_RESETHAND | SA_NODEFER };

	tcgetattr(STDOUT_FILENO, &restoration.modes);
	at_quick_exit(restore); /* for when memory runs out */
	for (size_t i = 0; i < ARRAY_SIZE(fatal_signals); i++) {
		sigaction(fatal_signals[i], &action, &terminal->old_actions[i]);
		if (terminal->old_actions[i].sa_handler == SIG_IGN)
			signal(fatal_signals[i], SIG_IGN);
	}
}

/* As a signal, a resize that came during a redraw would be noticed only at the next key. */
static struct error *watch_input(struct terminal *terminal)
{
	struct epoll_event readable = { .events = EPOLLIN };
	sigset_t resize;

	sigemptyset(&resize);
	sigaddset(&resize, SIGWINCH);
	pthread_sigmask(SIG_BLOCK, &resize, &terminal->old_mask);
	terminal->resizes = signalfd(-1, &resize, SFD_CLOEXEC | SFD_NONBLOCK);
	terminal->keys_or_resizes = epoll_create1(EPOLL_CLOEXEC);
	if (!terminal->keys ||
	    epoll_ctl(terminal->keys_or_resizes, EPOLL_CTL_ADD, terminal->resizes, &readable) ||
	    epoll_ctl(terminal->keys_or_resizes, EPOLL_CTL_ADD, fileno(terminal->keys), &readable))
		return error_from_errno(errno, "cannot watch the terminal");
	return NULL;
}

static bool follow_resize(const struct terminal *terminal)
{
	struct signalfd_siginfo signal;
	struct winsize size;

	if (read(terminal->resizes, &signal, sizeof(signal)) <= 0 ||
	    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size))
		return false;
	resize_term(size.ws_row, size.ws_col);
	clearok(curscr, TRUE);
	return true;
}

static const char *capability(const char *name)
{
	const char *sequence = tigetstr(name);

	/* A delay, as in $<2>, is for ncurses to act on. */
	return sequence && sequence != (char *)-1 && !strstr(sequence, "$<") ? sequence : "";
}

static FILE *open_keys(void)
{
	return isatty(STDIN_FILENO) ? fdopen(dup(STDIN_FILENO), "r") : fopen("/dev/tty", "re");
}

bool terminal_is_available(void)
{
	AUTO(close_file) FILE *keys = isatty(STDOUT_FILENO) ? open_keys() : NULL;

	return keys && strcmp(getenv("TERM") ?: "dumb", "dumb");
}

static SCREEN *open_from_bundle(FILE *keys)
{
	char **outer = bundle_enter("TERMINFO", "terminfo");
	SCREEN *screen = environ == outer ? NULL : newterm(NULL, stdout, keys);

	bundle_leave(outer);
	return screen;
}

struct error *terminal_open(struct terminal **ret)
{
	if (!terminal_is_available())
		return error_new("the browser needs a terminal\nuse --stdio");
	struct terminal *terminal = *ret = NEW(struct terminal);

	terminal->keys = open_keys();
	catch_signals(terminal);
	TRY(watch_input(terminal));
	terminal->screen =
		newterm(NULL, stdout, terminal->keys) ?: open_from_bundle(terminal->keys);
	if (!terminal->screen)
		return error_new("the terminal type %s is not known\nset TERM, or use --stdio",
				 getenv("TERM"));
	snprintf(restoration.sequence, sizeof(restoration.sequence), "%s%s%s%s", capability("sgr0"),
		 capability("cnorm"), capability("rmkx"), capability("rmcup"));
	cbreak();
	noecho();
	nodelay(stdscr, TRUE);
	keypad(stdscr, TRUE);
	set_escdelay(ESCAPE_DELAY_MS);
	curs_set(0);
	terminal->in_colour = !*(getenv("NO_COLOR") ?: "") && has_colors() && start_color() == OK &&
			      use_default_colors() == OK;
	if (terminal->in_colour) {
		init_pair(WARM_PAIR, COLOR_GREEN, -1);
		init_pair(HOT_PAIR, COLOR_RED, -1);
		init_pair(MARKED_PAIR, COLOR_MAGENTA, -1);
	}
	return NULL;
}

void terminal_close(struct terminal *terminal)
{
	if (!terminal)
		return;
	if (terminal->screen) {
		endwin();
		delscreen(terminal->screen);
	}
	for (size_t i = 0; i < ARRAY_SIZE(fatal_signals); i++)
		sigaction(fatal_signals[i], &terminal->old_actions[i], NULL);
	pthread_sigmask(SIG_SETMASK, &terminal->old_mask, NULL);
	close_fd(&terminal->keys_or_resizes);
	close_fd(&terminal->resizes);
	close_file(&terminal->keys);
	free(terminal);
}

int terminal_input_fd(const struct terminal *terminal)
{
	return terminal->keys_or_resizes;
}

int terminal_read_typed_key(struct terminal *terminal)
{
	static const int function_keys[][2] = {
		{ KEY_UP, INPUT_UP },	      { KEY_DOWN, INPUT_DOWN },
		{ KEY_LEFT, INPUT_LEFT },     { KEY_RIGHT, INPUT_RIGHT },
		{ KEY_PPAGE, INPUT_PAGE_UP }, { KEY_NPAGE, INPUT_PAGE_DOWN },
		{ KEY_HOME, INPUT_HOME },     { KEY_END, INPUT_END },
		{ KEY_BTAB, INPUT_BACK_TAB }, { KEY_BACKSPACE, INPUT_BACKSPACE },
		{ KEY_ENTER, INPUT_ENTER },   { KEY_F(1), '?' },
	};
	struct pollfd input = { .fd = fileno(terminal->keys) };
	wint_t key;
	int kind = get_wch(&key);

	if (kind == ERR)
		return poll(&input, 1, 0) > 0 ? INPUT_GONE : INPUT_NONE;
	if (kind == OK)
		return key == 0x7f || key == '\b' ? INPUT_BACKSPACE : (int)key;
	for (size_t i = 0; i < ARRAY_SIZE(function_keys); i++)
		if (function_keys[i][0] == (int)key)
			return function_keys[i][1];
	/* Any other only redraws. */
	return INPUT_RESIZE;
}

int terminal_read_key(struct terminal *terminal)
{
	return follow_resize(terminal) ? INPUT_RESIZE : terminal_read_typed_key(terminal);
}

int terminal_rows(void)
{
	return LINES;
}

int terminal_columns(void)
{
	return COLS;
}

static attr_t attributes_of(const struct terminal *terminal, enum style style)
{
	switch (style) {
	case STYLE_WARM:
		return terminal->in_colour ? COLOR_PAIR(WARM_PAIR) : A_NORMAL;
	case STYLE_HOT:
		return terminal->in_colour ? COLOR_PAIR(HOT_PAIR) : A_BOLD;
	case STYLE_HEADING:
		return A_BOLD;
	case STYLE_BAR:
		return A_REVERSE | A_BOLD;
	case STYLE_CURSOR:
		return A_REVERSE;
	case STYLE_MARKED:
		return A_BOLD | (terminal->in_colour ? COLOR_PAIR(MARKED_PAIR) : A_UNDERLINE);
	default:
		return A_NORMAL;
	}
}

/* Puts what fits of columns `first` to `end`. A wide character is never shown by half. */
static void put_columns(int row, int at, const char *text, size_t first, size_t end)
{
	mbstate_t state = { 0 };
	wchar_t character;
	size_t last = first; /* where the last character began */

	for (size_t column = 0, length;
	     *text && (length = mbrtowc(&character, text, MB_LEN_MAX, &state)) <= MB_LEN_MAX;
	     text += length) {
		int width = MAX(wcwidth(character), 0);

		if (column + width > end) {
			if (column == end)
				mvhline(row, at + last - first, ' ' | getattrs(stdscr), end - last);
			mvaddch(row, at + end - first - 1, '>');
			return;
		}
		if (column >= first && width) {
			move(row, at + column - first);
			last = column;
		}
		if (column >= first)
			addnwstr(&character, 1);
		column += width;
	}
}

void terminal_put_row(struct terminal *terminal, int row, const char *text, size_t skipped,
		      const char *at_right, enum style style)
{
	int right = MIN((int)text_width(at_right), COLS), room = COLS - right - (right > 0);

	attrset(attributes_of(terminal, style));
	mvhline(row, 0, ' ' | attributes_of(terminal, style), COLS);
	if (room > 0)
		put_columns(row, 0, text, skipped, skipped + room);
	put_columns(row, COLS - right, at_right, 0, right);
}

void terminal_mark(struct terminal *terminal, int row, size_t column, size_t width,
		   enum style style)
{
	attr_t attributes = attributes_of(terminal, style);

	if (width && column < (size_t)COLS)
		mvchgat(row, column, MIN(width, COLS - column), attributes & ~A_COLOR,
			PAIR_NUMBER(attributes), NULL);
}

void terminal_show(bool in_full)
{
	if (in_full)
		redrawwin(stdscr);
	refresh();
}
