#include "report/cli/progress_line.h"

#include <inttypes.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include "common/base/buffer.h"
#include "common/base/text.h"

#define WIPE "\r\033[K"

static bool is_in_background(void)
{
	pid_t foreground = tcgetpgrp(STDERR_FILENO);

	return foreground > 0 && foreground != getpgrp();
}

/* The cursor stays at the left, and the line is never so long that it wraps. */
static void show(void *context __attribute__((unused)), struct progress_state state)
{
	AUTO_VECTOR byte_buffer line = { 0 };
	struct winsize size = { 0 };

	if (is_in_background())
		return;
	ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
	buffer_printf(&line, "prep: %" PRIu64 " s: ", state.seconds);
	if (state.percent >= 0)
		buffer_printf(&line, "%.0f%%: ", state.percent);
	buffer_printf(&line, "%s", state.text);
	while (text_width(buffer_string(&line)) >= (size.ws_col ?: 80U))
		while (line.count && (line.at[--line.count] & 0xc0) == 0x80)
			;
	dprintf(STDERR_FILENO, WIPE "%s\r", buffer_string(&line));
}

void progress_line_start(struct progress_line *line, struct progress *progress)
{
	if (!isatty(STDERR_FILENO) || !strcmp(getenv("TERM") ?: "dumb", "dumb"))
		return;
	line->progress = progress;
	progress_begin(progress);
	progress_watch(progress, NS_PER_SECOND, show, NULL);
}

static void wipe(const struct progress_line *line)
{
	if (progress_end(line->progress) && !is_in_background())
		dprintf(STDERR_FILENO, WIPE);
}

/* A failure is left for the owner of `out` to find. */
static ssize_t write_through(void *context, const char *bytes, size_t size)
{
	const struct progress_line *line = context;

	wipe(line);
	fwrite(bytes, 1, size, line->out);
	return (ssize_t)size;
}

FILE *progress_line_guard(struct progress_line *line, FILE *out)
{
	struct stat status;

	if (!line->progress || fstat(fileno(out), &status) ||
	    !(S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode) || isatty(fileno(out))))
		return out;
	line->out = out;
	line->guard = must_have(
		fopencookie(line, "w", (cookie_io_functions_t){ .write = write_through }));
	setvbuf(line->guard, NULL, isatty(fileno(out)) ? _IOLBF : _IOFBF, BUFSIZ);
	return line->guard;
}

void progress_line_stop(struct progress_line *line)
{
	if (!line->progress)
		return;
	if (line->guard)
		fclose(TAKE(line->guard));
	wipe(line);
	progress_stop_watching(TAKE(line->progress));
}
