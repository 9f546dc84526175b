/* Refuses options that make no sense together. */
#include "common/base/text.h"
#include "report/cli/options.h"

/* An optional argument must be joined to its option, which is easy to miss. */
struct error *report_options_check_operands(const struct report_options *options, char **operands)
{
	const char *option = options->view == VIEW_DATA_TYPES ? "--data-type"
			     : options->view == VIEW_ADVICE   ? "--advise"
							      : "--annotate";

	for (; *operands && options->view != VIEW_TABLE && options->view != VIEW_CONTENTION &&
	       !options->subject;
	     operands++)
		if (strcmp(*operands, "-") && access(*operands, F_OK) && !strchr(*operands, '/') &&
		    !text_ends_with(*operands, ".data"))
			return error_new(
				"there is no file called %s\nif that is the %s to show, write %s=%s",
				*operands, options->view == VIEW_ANNOTATION ? "function" : "type",
				option, *operands);
	return NULL;
}

static struct error *check_format(const struct report_options *options)
{
	enum output_format format = options->format;
	bool is_sheet = format == FORMAT_CSV || format == FORMAT_MARKDOWN;
	bool is_export = format == FORMAT_SCRIPT || format == FORMAT_PPROF;
	bool is_page = format == FORMAT_HTML;

	if ((is_sheet || is_export || is_page) && options->view == VIEW_ANNOTATION)
		return error_new("--annotate is shown only as text or json");
	if ((is_sheet || is_page) && options->trees)
		return error_new("call trees are shown only as text or json");
	if (format == FORMAT_SCRIPT && options->view != VIEW_TABLE)
		return error_new(
			"--format script has no data types\nuse pprof, csv or json for them");
	if ((is_export || is_page) && options->top)
		return error_new("--top can't export; record with prec first");
	if (format == FORMAT_PPROF && !options->output && !options->help && isatty(STDOUT_FILENO))
		return error_new("pprof's format is not text\nwrite it to a file with -o");
	return NULL;
}

static struct error *check_findings(const struct report_options *options)
{
	enum output_format format = options->format;
	bool is_export =
		format == FORMAT_FOLDED || format == FORMAT_SCRIPT || format == FORMAT_PPROF;

	if (options->limits_growth && !options->base)
		return error_new("--fail-on-growth needs --diff BASE");
	if (report_options_have_findings(options) &&
	    (options->top || options->tui || options->copy))
		return error_new(
			"--contention, --advise, --diff and gates can't go with --top, --tui, --pack or --convert");
	if (options->base && (options->view >= VIEW_ANNOTATION || options->trees || is_export))
		return error_new(
			"--diff compares tables and data types, without call trees or exports");
	if (options->view >= VIEW_CONTENTION &&
	    (is_export || format == FORMAT_CSV || format == FORMAT_MARKDOWN))
		return error_new("--contention and --advise are shown only as text, json or html");
	return NULL;
}

static struct error *check_combination(const struct report_options *options)
{
	if (options->flat_as_typed && options->hierarchy)
		return error_new("--flat and --hierarchy are opposites\nuse one of them");
	if (options->keys.count && options->view != VIEW_TABLE)
		return error_new(
			"--sort is for tables\nleave it out, or use the keys type and member instead");
	if (options->view != VIEW_TABLE &&
	    (options->inclusive || options->trees || options->format == FORMAT_FOLDED))
		return error_new(
			"--children, -g and --format folded are for tables\nleave out the other view");
	if ((options->copy || options->top) && options->inputs.count > 1)
		return error_new("only one recording can be %s at a time",
				 options->top ? "watched" : "copied");
	if (options->copy && (filter_details(&options->filter) || options->tally.cpus.count ||
			      options->tally.times.ranges.count))
		return error_new(
			"--pack and --convert copy the whole recording, so they take no filters");
	if (options->copy && options->output)
		return error_new(
			"--pack and --convert name the file to write, so they take no -o\nwrite: prep INPUT %s OUTPUT",
			options->packs ? "--pack" : "--convert");
	if (!options->top && (options->zeroing || options->delay))
		return error_new("-z and --delay are for --top");
	if (options->top && (options->copy || options->tally.times.relative))
		return error_new("--top has no whole recording to copy, or to take a share of");
	if (options->inputs.count && options->recorder_options && *options->recorder_options)
		return error_new("--top reads its input or starts prec, but not both");
	if (options->tui &&
	    (options->stdio || options->output || options->copy || options->format != FORMAT_TEXT))
		return error_new("--tui can't go with --stdio, --format or a file to write");
	return NULL;
}

struct error *report_options_check(const struct report_options *options)
{
	return check_combination(options) ?: check_format(options) ?: check_findings(options);
}
