#include <signal.h>

#include "common/base/text.h"
#include "format/output.h"
#include "report/cli/options.h"
#include "report/cli/overwrite_guard.h"
#include "report/cli/print_view.h"
#include "report/cli/report_file.h"
#include "report/export/pack.h"
#include "report/export/script.h"
#include "report/tui/browser.h"
#include "report/views/comparison/assessment.h"
#include "report/workspace/filter_terms.h"
#include "report/workspace/live/live.h"

enum {
	STATUS_GATE_TRIPPED = 1,
	STATUS_FAILED = 2,
	STATUS_INCOMPLETE = 3,
};

static bool has_kernel_samples(const struct profile *profile)
{
	vector_each(binary, &profile->catalog.binaries)
		if (binary_is_kernel(binary->kind))
			return true;
	vector_each(cell, &profile->cells)
		if (cell->key.mode == MODE_KERNEL || cell_data_address(&cell->key) & BIT(63))
			return true;
	return false;
}

/* Such a report undoes KASLR for whoever reads it. A live one may get its kernel samples later. */
static bool shows_kernel_addresses(const struct workspace *workspace)
{
	return workspace->options->shows_addresses &&
	       (workspace->options->top || has_kernel_samples(&workspace->profile) ||
		(workspace->assessment &&
		 has_kernel_samples(&workspace->assessment->base.profile)));
}

/* A report for each interval, until the stream ends or the output fails. */
static struct error *print_live(struct workspace *workspace, struct report_file *file)
{
	AUTO(live_destroy_at) struct live *live = NULL;
	AUTO(string_table_free) struct string_table told = { 0 };
	FILE *out = file->out;

	TRY(live_start(workspace, false, &live));
	TRY(report_file_publish(file, shows_kernel_addresses(workspace)));
	while (!live_has_ended(live) && !fflush(out)) {
		AUTO(string_vector_free) string_vector notes = { 0 };

		if (!live_wait(live, -1))
			continue;
		live_refresh(live, workspace->options->zeroing ? REFRESH_ZERO : REFRESH_DECAY);
		print_view(workspace, out, &notes);
		filter_terms_explain(workspace, NULL, &notes);
		vector_each(note, &notes) {
			if (!string_table_find(&told, *note))
				tell_user("prep", *note);
			string_table_intern(&told, *note);
		}
		if (workspace->options->format != FORMAT_JSON)
			fputc('\n', out);
	}
	return NULL;
}

static struct error *write_report(struct workspace *workspace, struct assessment *assessment,
				  string_vector *notes)
{
	struct report_file file;
	bool is_script = workspace->options->format == FORMAT_SCRIPT;

	if (!workspace->options->top && !is_script) {
		TRY(workspace_load(workspace, (struct load_observer){ 0 }));
		TRY(assessment_make(assessment, workspace));
	}
	TRY(report_file_open(&file, workspace->options->output));
	FILE *out = file.out;
	struct error *error = NULL;

	if (workspace->options->top)
		error = print_live(workspace, &file);
	else if (is_script)
		error = script_print(workspace, out) ?: assessment_make(assessment, workspace);
	else
		print_view(workspace, out, notes);
	error = error ?: report_file_publish(&file, shows_kernel_addresses(workspace));
	AUTO(error_destroy_at) struct error *unwritten = report_file_close(&file);

	return error ?: TAKE(unwritten);
}

static bool output_tells_of_losses(const struct report_options *options)
{
	if (options->format == FORMAT_TEXT)
		return !options->base && options->view < VIEW_CONTENTION;
	return options->format == FORMAT_JSON || options->format == FORMAT_HTML;
}

static void note_losses(const struct profile *profile, string_vector *notes)
{
	vector_each(recording, &profile->recordings) {
		double lost = percent_of(recording->lost, recording->lost + recording->samples);

		if (lost >= 1)
			vector_push(
				notes,
				must_format("%s: %.0f%% of the samples were lost while recording",
					    recording->name, lost));
		else if (coverage_is_poor(recording->sampled_time, recording->command_time))
			vector_push(
				notes,
				must_format(
					"%s: the samples cover %.0f%% of the command's CPU time",
					recording->name,
					percent_of(recording->sampled_time,
						   recording->command_time)));
	}
}

static const char *hint_for_no_samples(const struct profile *profile)
{
	vector_each(event, &profile->catalog.events)
		if (event->source == SOURCE_HARDWARE || event->source == SOURCE_PEBS ||
		    event->source == SOURCE_IBS)
			return "they are rare, or the PMU gives no interrupts\n"
			       "record with -e cpu-clock, which needs no PMU; prec --check tests this one";
	return "a program sleeps or ends at once\n"
	       "record for longer, or sample more often with prec -F or -c";
}

static void explain_recordings(const struct profile *profile)
{
	vector_each(recording, &profile->recordings) {
		AUTO_FREE char *empty =
			must_format("%s has no samples: the events never fired, as when %s",
				    recording->name, hint_for_no_samples(profile));

		if (recording->damage)
			tell_user("prep", recording->damage);
		else if (!recording->samples)
			tell_user("prep", empty);
	}
}

static struct error *run(struct workspace *workspace, const struct report_options *options,
			 int *status)
{
	AUTO(assessment_free) struct assessment assessment = { 0 };
	AUTO(string_vector_free) string_vector notes = { 0 };

	TRY(overwrite_guard_check(options));
	if (options->has_default_input && !strcmp(options->inputs.at[0], "perf.data") &&
	    !access("prec.data", F_OK))
		tell_user("prep", "reading perf.data, which is newer than prec.data");
	if (options->has_default_input && output_had_company(options->inputs.at[0]))
		tell_user(
			"prep",
			"others were recorded at the same time, as prec.data.PID; name them too to merge them");
	TRY(workspace_init(workspace, options));
	if (options->copy)
		TRY(pack_recording(workspace, &notes));
	else if (options->browses)
		TRY(browser_run(workspace));
	else
		TRY(write_report(workspace, &assessment, &notes));
	if (!options->top && !options->copy)
		filter_terms_explain(workspace, options->base ? &assessment.base : NULL, &notes);
	code_explain_refusals(workspace->code, &notes);
	assessment_explain(&assessment, &notes);
	if (!output_tells_of_losses(options))
		note_losses(&workspace->profile, &notes);
	note_losses(&assessment.base.profile, &notes);
	vector_each(note, &notes)
		tell_user("prep", *note);
	explain_recordings(&workspace->profile);
	explain_recordings(&assessment.base.profile);
	if (!profile_is_complete(&workspace->profile) ||
	    !profile_is_complete(&assessment.base.profile) || assessment.is_in_doubt)
		*status = STATUS_INCOMPLETE;
	else if (assessment_has_failed(&assessment))
		*status = STATUS_GATE_TRIPPED;
	return NULL;
}

/* Unlike SIG_IGN, a handler is not passed on to the command of --top. */
static void let_the_write_fail(int number)
{
	(void)number;
}

int main(int argc, char **argv)
{
	/* Never freed: with debug info, that would be a tenth of the run. */
	static struct workspace workspace;
	AUTO(report_options_free) struct report_options options = { 0 };
	int status = 0;

	alloc_init((struct alloc_policy){ STATUS_FAILED, .covers_libraries = true });
	text_init();
	signal(SIGXFSZ, let_the_write_fail);
	AUTO(error_destroy_at) struct error *error = report_options_parse(argc, argv, &options);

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
