/* Works out what must be loaded for the views that the options ask for. */
#include "report/cli/options.h"
#include "report/views/comparison/share_gate.h"
#include "report/views/contention/contention.h"

static bool shows_stacks(const struct report_options *options)
{
	return options->inclusive || options->trees || options->format == FORMAT_FOLDED ||
	       options->format == FORMAT_HTML;
}

static unsigned details_needed(const struct report_options *options)
{
	unsigned details = filter_details(&options->filter);

	/* To check it against the recorded kernel. */
	if (options->vmlinux)
		details |= DETAIL_FUNCTION;
	/* The user can go on to any view. Only time would multiply the cells too much. */
	if (options->browses)
		details |= DETAIL_CPU | DETAIL_TASK | DETAIL_COMM | DETAIL_FUNCTION | DETAIL_STACK |
			   DETAIL_HOST | DETAIL_DATA_SOURCE | TYPING_DETAILS;

	vector_each(gate, &options->gates)
		details |= gate->key->details | (gate->key->is_function ? DETAIL_INSTRUCTION : 0);
	if (options->view >= VIEW_CONTENTION)
		details |= CONTENTION_DETAILS;
	if (options->format == FORMAT_SCRIPT)
		details |= DETAIL_CPU | DETAIL_TASK | DETAIL_FUNCTION | DETAIL_STACK;
	if (options->format == FORMAT_PPROF)
		details |= DETAIL_TASK | DETAIL_INSTRUCTION | DETAIL_STACK | DETAIL_HOST;
	if (options->format == FORMAT_HTML)
		details |= DETAIL_COMM | CONTENTION_DETAILS;
	else if (options->view != VIEW_TABLE)
		return details | TYPING_DETAILS;
	if (shows_stacks(options))
		details |= DETAIL_STACK | DETAIL_INSTRUCTION |
			   DETAIL_COMM * (options->format == FORMAT_FOLDED);
	vector_each(key, &options->keys)
		details |= (*key)->details;
	return details;
}

void report_options_derive_needs(struct report_options *options)
{
	options->details = details_needed(options);
	options->shows_addresses =
		options->details & DETAIL_ADDRESS || options->view == VIEW_ANNOTATION ||
		options->format == FORMAT_SCRIPT || options->format == FORMAT_PPROF;
	options->needs_lines = sort_keys_need_lines(&options->keys) ||
			       (shows_stacks(options) && !options->no_inline);
	/* A gate looks for its function among the inlined ones too. */
	vector_each(gate, &options->gates)
		options->needs_lines |= gate->key->is_function || gate->key->needs_lines;
}
