/* Refuses options that make no sense together. */
#include "common/base/text.h"
#include "report/cli/options.h"

struct error *report_options_check_command(const char *word)
{
	static const char *const commands[][2] = {
		{ "report", "prep [FILE]" },
		{ "annotate", "prep --annotate[=FUNCTION], or prep --data-type" },
		{ "top", "prep --top" },
		{ "diff", "prep --diff BASE NEW" },
		{ "script", "prep --format script" },
		{ "record", "prec COMMAND" },
		{ "mem", "prep --sort mem,sym, or prep --data-type" },
		{ "c2c", "prep --contention" },
		{ "archive", "prep --pack FILE" },
		{ "list", "prec --list" },
	};

	for (size_t i = 0; word && i < ARRAY_SIZE(commands); i++)
		if (!strcasecmp(word, commands[i][0]) && access(word, F_OK))
			return error_new(
				"there is no file called %s, and prep has no subcommands\nfor perf %s, write: %s",
				word, commands[i][0], commands[i][1]);
	return NULL;
}

struct error *report_options_check_operands(const struct report_options *options, char **operands)
{
	const char *first = *operands;

	/* An optional argument must be joined to its option, which is easy to miss. */
	for (; *operands && options->view->subject && !options->request.subject; operands++)
		if (strcmp(*operands, "-") && access(*operands, F_OK) && !strchr(*operands, '/') &&
		    !text_ends_with(*operands, ".data"))
			return error_new(
				"there is no file called %s\nif that is what to show, write --%s=%s",
				*operands, options->view->option, *operands);
	return report_options_check_command(first);
}

static struct error *refuse_format(const struct view *view)
{
	AUTO_VECTOR byte_buffer names = { 0 };
	const char *last = NULL;

	for (const struct format *format = formats; format < formats + FORMAT_COUNT; format++) {
		if (format->can_show && !format->can_show(view))
			continue;
		if (last)
			buffer_printf(&names, "%s%s", names.count ? ", " : "", last);
		last = format->name;
	}
	return error_new("--%s is shown only as %s or %s", view->option, buffer_string(&names),
			 last);
}

static struct error *check_format(const struct report_options *options)
{
	const struct format *format = &formats[options->display.format];

	if (format->can_show && !format->can_show(options->view))
		return refuse_format(options->view);
	if (options->request.table.trees && !format->has_trees)
		return error_new("call trees are shown only as text or json");
	if (options->header_only &&
	    (options->display.format != FORMAT_TEXT || options->top || options->tui))
		return error_new(
			"--header-only is for a recording, as text\n--header goes with --format json too");
	if (options->display.show_addresses && options->display.format != FORMAT_SCRIPT)
		return error_new(
			"the field addr is for --format script\nfor a table, use --sort cacheline");
	if (options->has_fields && format->is_export)
		return error_new("--fields is for tables, and --format %s has fields of its own",
				 format->name);
	if (options->top && !format->runs_live)
		return error_new("--top can't export; record with prec first");
	if (options->display.format == FORMAT_PPROF && !options->output && !options->help &&
	    isatty(STDOUT_FILENO))
		return error_new("pprof's format is not text\nwrite it to a file with -o");
	return NULL;
}

static struct error *check_view(const struct report_options *options)
{
	const struct view_request *request = &options->request;
	unsigned traits = options->view->traits;

	if (options->flat && options->hierarchy)
		return error_new("--flat and --hierarchy are opposites\nuse one of them");
	if (options->keys.count && !(traits & VIEW_HAS_KEYS))
		return error_new(
			"%s is for tables\nleave it out, or use the keys type and member instead",
			options->has_fields ? "--fields" : "--sort");
	if (options->display.totals_are_filtered && (options->top || request->table.inclusive))
		return error_new("--percentage relative can't go with --top or --children");
	if ((request->table.inclusive || request->table.trees) && !(traits & VIEW_HAS_KEYS))
		return error_new("--children and -g are for tables\nleave out the other view");
	if (request->explains &&
	    (!(traits & VIEW_LISTS_CODE) || options->tui || options->copy.path))
		return error_new("--explain is for --annotate, as text or json");
	if ((request->comparison.limits_growth || request->comparison.limits_slowdown) &&
	    !request->comparison.bases.count)
		return error_new("--fail-on-%s needs --diff BASE",
				 request->comparison.limits_growth ? "growth" : "slowdown");
	if (options->tui && (request->comparison.gates.count || request->comparison.limits_growth ||
			     request->comparison.limits_slowdown))
		return error_new("a gate can't go with --tui\nleave out one of them");
	if (report_options_need_whole_run(options) && (options->top || options->copy.path))
		return error_new("--%s can't go with --top, --pack or --convert",
				 traits & VIEW_RUNS_LIVE ? "diff or a gate"
							 : options->view->option);
	if (request->comparison.bases.count && (!(traits & VIEW_COMPARES) || request->table.trees ||
						formats[options->display.format].is_export))
		return error_new(
			"--diff compares tables and data types, without call trees or exports");
	return NULL;
}

static struct error *check_files(const struct report_options *options)
{
	const struct tally_request *tally = &options->load.tally;
	bool copies = options->copy.path;

	if ((copies || options->top) && options->load.inputs.count > 1)
		return error_new("only one recording can be %s at a time",
				 options->top ? "watched" : "copied");
	if (MAX(options->load.inputs.count, options->request.comparison.bases.count) >
	    MOST_RECORDINGS)
		return error_new("at most %d recordings can be read at a time", MOST_RECORDINGS);
	if (copies && (filter_details(&options->display.filter) || tally->cpus.count ||
		       tally->times.ranges.count))
		return error_new(
			"--pack and --convert copy the whole recording, so they take no filters");
	if (copies && options->output)
		return error_new(
			"--pack and --convert name the file to write, so they take no -o\nwrite: prep INPUT %s OUTPUT",
			options->copy.with_code ? "--pack" : "--convert");
	if (options->load.sources.strip_levels && !options->load.sources.prefix)
		return error_new("--prefix-strip needs --prefix DIR");
	if (!options->top && (options->live.zeroing || options->live.delay))
		return error_new("-z and --delay are for --top");
	if (options->top && (copies || tally->times.relative))
		return error_new("--top has no whole recording to copy, or to take a share of");
	if (options->load.inputs.count &&
	    (options->recorder_words.count ||
	     (options->live.recorder_options && *options->live.recorder_options)))
		return error_new("--top reads its input or starts prec, but not both");
	if (options->tui &&
	    (options->stdio || options->output || copies || options->display.format != FORMAT_TEXT))
		return error_new("--tui can't go with --stdio, --format or a file to write");
	return NULL;
}

struct error *report_options_check(const struct report_options *options)
{
	return check_files(options) ?: check_format(options) ?: check_view(options);
}
