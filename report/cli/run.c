#include "report/cli/run.h"

#include <signal.h>

#include "common/base/text.h"
#include "format/output.h"
#include "report/cli/overwrite_guard.h"
#include "report/cli/progress_line.h"
#include "report/cli/report.h"
#include "report/cli/report_file.h"
#include "report/tui/browser.h"
#include "report/workspace/filter_terms.h"
#include "report/workspace/shortfalls.h"

/* A report for each interval, until the stream ends or the output fails. */
static struct error *print_live(struct workspace *workspace, const struct report_options *options,
				struct report_file *file)
{
	AUTO(live_destroy_at) struct live *live = NULL;

	TRY(live_start(workspace, &options->live, false, &live));
	/* Kernel samples may come at any time. */
	TRY(report_file_publish(file, options->shows_addresses));
	while (!live_has_ended(live) && !fflush(file->out)) {
		if (!live_wait(live, -1))
			continue;
		live_refresh(live, options->live.zeroing ? REFRESH_ZERO : REFRESH_DECAY);
		TRY(report_print_so_far(workspace, options, file->out));
		notes_tell(workspace, NOTE_HINT);
		if (options->display.format != FORMAT_JSON)
			fputc('\n', file->out);
	}
	return NULL;
}

static struct error *print_once(struct workspace *workspace, const struct report_options *options,
				FILE *out, struct report_result *result)
{
	AUTO(progress_line_stop) struct progress_line line = { 0 };

	progress_line_start(&line, options->load.tally.progress);
	return report_print(workspace, options, progress_line_guard(&line, out), result);
}

static struct error *write_copy(struct workspace *workspace, const struct report_options *options)
{
	AUTO(progress_line_stop) struct progress_line line = { 0 };

	progress_line_start(&line, options->load.tally.progress);
	return pack_recording(workspace, options->copy);
}

static struct error *write_report(struct workspace *workspace, const struct report_options *options,
				  enum report_status *status)
{
	struct report_file file;

	TRY(report_file_open(&file, options->output));
	struct report_result result = { 0 };
	struct error *error = options->top ? print_live(workspace, options, &file)
					   : print_once(workspace, options, file.out, &result);

	*status = result.status;
	error = error ?: report_file_publish(&file, result.shows_kernel_addresses);
	AUTO(error_destroy_at) struct error *unwritten = report_file_close(&file);

	return error ?: TAKE(unwritten);
}

static void tell_of_other_inputs(const char *chosen)
{
	if (!strcmp(chosen, "perf.data") && !access("prec.data", F_OK))
		tell_user("prep", "reading perf.data, which is newer than prec.data");
	if (output_had_company(chosen))
		tell_user(
			"prep",
			"others were recorded at the same time, as prec.data.PID; name them too to merge them");
}

static struct error *run(struct workspace *workspace, const struct report_options *options,
			 enum report_status *status)
{
	TRY(overwrite_guard_check(options));
	if (options->has_default_input)
		tell_of_other_inputs(options->load.inputs.at[0]);
	TRY(workspace_init(workspace, &options->load, &options->display));
	if (options->copy.path)
		TRY(write_copy(workspace, options));
	else if (options->browses)
		TRY(browser_run(workspace,
				&(struct browser_request){ shown_view(options), &options->request,
							   options->flat,
							   options->top ? &options->live : NULL }));
	else
		TRY(write_report(workspace, options, status));
	/* The browser has room for only one of these. */
	if (options->browses && !options->top)
		filter_terms_explain(workspace, NULL);
	if (!report_has_totals(options))
		shortfalls_note_losses(workspace, &workspace->profile);
	shortfalls_note_damage(workspace, &workspace->profile);
	notes_tell(workspace, NOTE_REMARK);
	if (!profile_is_complete(&workspace->profile))
		*status = STATUS_INCOMPLETE;
	return NULL;
}

/* Unlike SIG_IGN, a handler is not passed on to the command of --top. */
static void let_the_write_fail(int number)
{
	(void)number;
}

int run_command_line(int argc, char **argv)
{
	/* Never freed: with debug info, that would be a tenth of the run. */
	static struct workspace workspace;
	AUTO(report_options_free) struct report_options options = { 0 };
	struct progress progress = PROGRESS_INIT;
	enum report_status status = STATUS_FINE;

	alloc_init((struct alloc_policy){ STATUS_FAILED, .covers_libraries = true });
	text_init();
	signal(SIGXFSZ, let_the_write_fail);
	AUTO(error_destroy_at) struct error *error = report_options_parse(argc, argv, &options);

	options.load.tally.progress = &progress;
	if (!error && options.help)
		report_options_print_help(stdout);
	else if (!error && options.version)
		puts("prep " PREC_VERSION);
	else if (!error)
		error = run(&workspace, &options, &status);
	debuginfod_destroy(workspace.servers);
	error = error ?: report_file_close(&(struct report_file){ .out = stdout });
	if (error)
		tell_user("prep", error->message);
	return error ? STATUS_FAILED : status;
}
