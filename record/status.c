#include "record/status.h"

#include <inttypes.h>
#include <sys/ioctl.h>

#include "common/base/clock.h"
#include "common/base/numbers.h"
#include "common/base/text.h"

#define REDRAW_AFTER (250 * NS_PER_MS)
#define SAVE_CURSOR "\0337"
#define RESTORE_CURSOR "\0338"

void status_init(struct status *status, bool quiet, bool has_command)
{
	const char *terminal = getenv("TERM");

	*status = (struct status){
		.quiet = quiet,
		.on_terminal = isatty(STDERR_FILENO) && strcmp(terminal ?: "", "dumb"),
		.shares_terminal = has_command,
		.started = now_ns(),
		.last_drawn = now_ns(),
	};
}

static void draw(int column, const char *text)
{
	fprintf(stderr, SAVE_CURSOR "\033[%dG\033[K%s" RESTORE_CURSOR, column, text);
}

void status_erase(struct status *status)
{
	if (status->column)
		draw(status->column, "");
	status->column = 0;
}

void status_note(struct status *status, const char *note)
{
	status_erase(status);
	if (!status->quiet)
		tell_user("prec", note);
}

static const char *stream_title(const struct counters *counters, const struct stream *stream)
{
	if (stream->routing == ROUTE_NOWHERE)
		return stream == counters->streams.at ? "tracking" : "counting only";
	return stream->routing == ROUTE_TO_EVENT || stream->routing == ROUTE_WAITS
		       ? counters->events.at[stream->event].name
		       : "memory accesses";
}

void status_describe(const struct counters *counters, size_t ring_pages)
{
	vector_each(stream, &counters->streams) {
		const struct perf_event_attr *attr = &stream->attr;
		AUTO_FREE char *line = must_format(
			"%s: type %u, config %#llx, config1 %#llx, config2 %#llx, %s %llu, precise_ip %d, "
			"sample_type %#llx%s%s, %zu descriptors",
			stream_title(counters, stream), attr->type, attr->config, attr->config1,
			attr->config2, attr->freq ? "frequency" : "period", attr->sample_period,
			(int)attr->precise_ip, attr->sample_type,
			attr->exclude_user ? ", no user space" : "",
			attr->exclude_kernel ? ", no kernel" : "", stream->ids.count);

		tell_user("prec", line);
	}
	if (counters->tree)
		tell_user("prec", "timers run on whole CPUs, and BPF keeps the command's samples");
	fprintf(stderr, "prec: %zu pages of buffer for each CPU\n", ring_pages);
}

static double seconds_run(const struct status *status)
{
	return (double)(now_ns() - status->started) / NS_PER_SECOND;
}

static void add_losses(byte_buffer *line, const struct resolver_counts *counts)
{
	if (counts->lost)
		buffer_printf(line, ", %" PRIu64 " lost", counts->lost);
	if (counts->dropped)
		buffer_printf(line, ", %" PRIu64 " dropped by the filter", counts->dropped);
	if (counts->cut_stacks)
		buffer_printf(line, ", %" PRIu64 " stack%s cut", counts->cut_stacks,
			      plural(counts->cut_stacks));
	if (counts->throttles)
		buffer_printf(line, ", throttled %" PRIu64 " times", counts->throttles);
}

void status_update(struct status *status, const struct pipeline_progress *progress)
{
	struct winsize window = { 0 };

	if (status->quiet || !status->on_terminal || now_ns() - status->last_drawn < REDRAW_AFTER)
		return;
	status->last_drawn = now_ns();
	pid_t foreground = tcgetpgrp(STDERR_FILENO);

	if (foreground > 0 && foreground != getpgrp())
		return;
	AUTO_FREE char *size = format_byte_size(progress->written.bytes);
	AUTO_VECTOR byte_buffer line = { 0 };

	ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
	size_t width = window.ws_col ?: 80;

	buffer_printf(&line, "prec: %.0f s, %" PRIu64 " samples, %s", seconds_run(status),
		      progress->counts.samples, size);
	add_losses(&line, &progress->counts);
	if (!status->shares_terminal)
		buffer_printf(&line, "; Ctrl-C ends");
	line.count = MIN(line.count, width - 1);
	int column = status->shares_terminal ? width - line.count : 1;

	if (status->column < column)
		status_erase(status);
	status->column = column;
	draw(column, buffer_string(&line));
}

void status_note_coverage(struct status *status, const struct counters *counters,
			  const struct resolver_counts *counts, uint64_t command_time)
{
	AUTO_VECTOR byte_buffer note = { 0 };
	uint64_t sampled_time = counts->sampled_time;
	/* Losses and throttling get notes of their own. */
	bool is_unexplained =
		coverage_is_poor(sampled_time, command_time) && !counts->lost && !counts->throttles;

	if (counters->tree && gate_left_out(counters->tree))
		status_note(status,
			    "the command had too many threads at once, so some are missing\n"
			    "record with --no-bpf");
	if (!command_time || ((counters->tree || counters->is_traced) &&
			      !coverage_is_poor(sampled_time, command_time)))
		return;
	buffer_printf(&note, "the samples cover %.0f%% of the command's %.3f s of CPU time",
		      100.0 * (double)MIN(sampled_time, command_time) / (double)command_time,
		      (double)command_time / NS_PER_SECOND);
	if (counters->is_traced)
		buffer_printf(
			&note,
			"\nptrace misses threads that live or run for under a period at a time");
	else if (counters->tree && is_unexplained)
		buffer_printf(
			&note,
			"\nthe kernel may have been busy with BPF, which only --no-bpf shows");
	else if (!counters->tree && coverage_is_poor(sampled_time, command_time))
		buffer_printf(&note, "\nshort-lived processes are missed: %s",
			      counters->why_no_tree ? counters->why_no_tree->message
						    : "--no-bpf was given");
	status_note(status, buffer_string(&note));
}

void status_note_guesses(struct status *status, uint64_t threads)
{
	AUTO_FREE char *note = must_format(
		"%" PRIu64
		" thread%s had gone before the filter could read a uid or cgroup, and got the parent's\n"
		"a filter in the kernel has no such gap; see prec --check",
		threads, plural(threads));

	if (threads)
		status_note(status, note);
}

void status_note_usage(struct status *status, const struct record_options *options,
		       const struct command *command)
{
	const struct command_usage *usage = &command->usage;
	AUTO_FREE char *memory = format_byte_size(usage->peak_memory);
	AUTO_FREE char *note = must_format(
		"%s took %.3f s, with %.3f s of CPU time and %s of memory at most",
		options->run.title ?: "the command", (double)usage->wall_time / NS_PER_SECOND,
		(double)(usage->user_time + usage->kernel_time) / NS_PER_SECOND, memory);

	status_erase(status);
	if (usage->wall_time && !options->quiet)
		tell_user("prec", note);
}

static void explain_emptiness(struct status *status, const struct counters *counters)
{
	vector_each(event, &counters->events) {
		if (event->source != SOURCE_HARDWARE && event->source != SOURCE_PEBS &&
		    event->source != SOURCE_IBS)
			continue;
		AUTO_FREE char *note = must_format(
			"%s never fired: it is too rare for so short a run, or the PMU gives no interrupts\n"
			"-e cpu-clock needs no PMU, and prec --check tests this one",
			event->name);

		status_note(status, note);
		return;
	}
}

static bool has_precise_stream(const struct counters *counters)
{
	vector_each(stream, &counters->streams)
		if (stream_is_precise(stream))
			return true;
	return false;
}

static void explain_cuts(struct status *status, const struct counters *counters,
			 enum cut_cause cause)
{
	static const char *const causes[CUT_CAUSES] = {
		[CUT_BY_CODE] =
			"stacks are cut at code that has no unwind table and no frame pointer\n"
			"prep --children shows it under [cut]; build it with -fno-omit-frame-pointer",
		[CUT_BY_WINDOW] =
			"stacks are cut where they outgrow the most that the kernel copies\n"
			"with -fno-omit-frame-pointer, they are followed to 127 frames",
		[CUT_BY_DEPTH] = "stacks are cut at 1,500 frames, which is the limit",
		[CUT_BY_CALLBACK] = "stacks lack the C functions that call back into Go\n"
				    "build with CGO_CFLAGS='-O2 -g -fno-omit-frame-pointer'",
		[CUT_BY_FRAME_POINTER] =
			"stacks are cut at code that keeps no frame pointer, or at 127 frames\n"
			"-g needs no frame pointers",
	};
	uint32_t window = LARGEST_STACK_COPY;

	vector_each(stream, &counters->streams)
		window = stream_unwinds(stream) ? MIN(window, stream->attr.sample_stack_user)
						: window;
	AUTO_FREE char *narrow =
		must_format("stacks are cut where they outgrow the %u bytes that are copied\n"
			    "use --call-graph dwarf,%d, with a lower -F if samples are then lost",
			    window, LARGEST_STACK_COPY);

	if (cause == CUT_BY_WINDOW && window < LARGEST_STACK_COPY)
		status_note(status, narrow);
	else if (cause == CUT_BY_CODE && has_precise_stream(counters))
		status_note(
			status,
			"a precise sample loses its callers if its function returns before the interrupt\n"
			"-e cpu-clock has whole stacks");
	else
		status_note(status, causes[cause]);
}

void status_summarise(struct status *status, const struct counters *counters,
		      const struct pipeline_progress *progress, bool may_have_overflowed,
		      const char *output)
{
	AUTO_FREE char *size = format_byte_size(progress->written.bytes);
	AUTO_VECTOR byte_buffer line = { 0 };

	if (counters->tree && progress->counts.untracked && !progress->counts.lost)
		status_note(
			status,
			"the kernel doesn't report on a setuid or setgid program, nor on what it starts\n"
			"their samples have no names and their waits are missing; -a has both");
	if (progress->counts.lost && may_have_overflowed)
		status_note(
			status,
			vector_last(&counters->streams).routing == ROUTE_WAITS
				? "the buffers overflowed: enlarge them with -m, or copy less stack with --call-graph"
				: "the buffers overflowed: enlarge them with -m, or sample less often");
	else if (progress->counts.lost)
		status_note(
			status,
			"the kernel dropped samples, though the buffers had room: sample less often");
	if (progress->counts.throttles)
		status_note(status,
			    "the kernel paused sampling to keep its cost down: sample less often");
	if (progress->counts.cut_stacks > progress->counts.samples / 20)
		explain_cuts(status, counters, progress->counts.usual_cut);
	if (!progress->counts.samples && !progress->counts.dropped && !progress->counts.lost)
		explain_emptiness(status, counters);
	buffer_printf(&line, "wrote %" PRIu64 " sample%s of ", progress->counts.samples,
		      plural(progress->counts.samples));
	vector_each(event, &counters->events) {
		buffer_printf(&line, "%s%s", event == counters->events.at ? "" : ", ", event->name);
		if (event->role == ROLE_LOADS || event->role == ROLE_STORES)
			buffer_printf(&line, " (%s)", event_source_name(event->source));
	}
	buffer_printf(&line, " to %s: %s in %.1f s", output, size, seconds_run(status));
	add_losses(&line, &progress->counts);
	status_note(status, buffer_string(&line));
}
