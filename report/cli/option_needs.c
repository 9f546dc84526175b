/* Works out what must be loaded for the views that the options ask for. */
#include "report/cli/options.h"
#include "report/views/table/sort_keys.h"

/* The user can go on to any view. Only time would multiply the cells too much. */
#define BROWSER_DETAILS                                                                            \
	(DETAIL_CPU | DETAIL_TASK | DETAIL_COMM | DETAIL_FUNCTION | DETAIL_STACK | DETAIL_HOST |   \
	 DETAIL_DATA_SOURCE | DETAIL_LINES | TYPING_DETAILS)

static void add_view(struct report_options *options, const struct view *view)
{
	options->load.tally.details |= view->details;
	options->load.needs_all_types |= view->traits & VIEW_LISTS_CODE;
	options->load.reads_again |= view->traits & VIEW_REPLAYS;
	options->load.tally.reads_times |= view->traits & VIEW_READS_TIMES;
	options->shows_addresses |= view->traits & (VIEW_LISTS_CODE | VIEW_REPLAYS);
	vector_each(key, &options->keys) {
		options->load.tally.details |= view->traits & VIEW_HAS_KEYS ? (*key)->details : 0;
		options->load.needs_lines |= (*key)->needs_lines;
	}
}

static void add_comparison(struct report_options *options)
{
	const struct comparison_request *request = &options->request.comparison;
	struct load_settings *load = &options->load;

	if (!request->bases.count)
		return;
	load->tally.tries_symfs_last = load->is_compared = true;
	load->tally.details |= DETAIL_RECORDING;
	/* Runs that start within one second are put in order by their samples. */
	load->tally.reads_times |= request->bases.count > 1;
	/* Whatever the view, the gate names the members that grew. */
	if (request->limits_slowdown) {
		load->may_need_types = !(load->tally.details & DETAIL_DATA);
		load->tally.details |= TYPING_DETAILS;
	}
}

void report_options_derive_needs(struct report_options *options)
{
	const struct format *format = &formats[options->display.format];
	struct load_settings *load = &options->load;

	load->tally.details = filter_details(&options->display.filter) | format->details |
			      (options->browses ? BROWSER_DETAILS : 0);
	/* To check it against the recorded kernel. */
	if (load->tally.vmlinux)
		load->tally.details |= DETAIL_FUNCTION;
	if (options->request.table.inclusive || options->request.table.trees ||
	    format->has_stacks) {
		load->tally.details |= DETAIL_STACK | DETAIL_INSTRUCTION;
		load->needs_lines = !options->display.no_inline;
	}
	/* A gate looks for its function among the inlined ones too. */
	vector_each(gate, &options->request.comparison.gates) {
		load->tally.details |=
			gate->key->details | (gate->key->is_function ? DETAIL_INSTRUCTION : 0);
		load->needs_lines |= gate->key->is_function || gate->key->needs_lines;
	}
	each_view(view)
		if (*view == options->view ||
		    (options->display.format == FORMAT_HTML && (*view)->page_script))
			add_view(options, *view);
	load->tally.reads_times |= options->display.header || format->has_times;
	load->needs_all_types |= options->browses;
	add_comparison(options);
	options->shows_addresses |= load->tally.details & DETAIL_ADDRESS || format->has_addresses;
}
