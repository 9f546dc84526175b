#include "tests/support/run_prep.h"

#include "common/base/files.h"
#include "report/cli/report.h"

static struct error *run(string_vector *words, FILE *out, struct prep_outcome *outcome)
{
	AUTO(report_options_free) struct report_options options = { 0 };
	AUTO(workspace_free) struct workspace workspace = { 0 };
	struct report_result result = { 0 };

	TRY(report_options_parse(words->count - 1, words->at, &options));
	TRY(workspace_init(&workspace, &options.load, &options.display));
	TRY(options.copy.path ? pack_recording(&workspace, options.copy)
			      : report_print(&workspace, &options, out, &result));
	const struct recording *recording = workspace.profile.recordings.at;

	outcome->samples = recording->samples;
	outcome->status = recording->damage ? 3 : 0;
	outcome->complaint = recording->damage ? must_strdup(recording->damage) : NULL;
	return NULL;
}

struct prep_outcome run_prep(const void *bytes, size_t size, const char *options)
{
	AUTO(close_fd) int fd = file_from_memory(bytes, size);
	AUTO_FREE char *path = must_format("/proc/self/fd/%d", fd);
	/* With -o, it makes no difference whether standard output is a terminal. */
	AUTO_FREE char *line = must_format("prep --stdio -i @ %s %s",
					   strstr(options, "--pack") ? "" : "-o unused", options);
	AUTO_VECTOR string_vector words = { 0 };
	struct prep_outcome outcome = { 0 };
	FILE *out = open_memstream(&outcome.report, &outcome.report_size);

	for (char *rest = line, *word; (word = strtok_r(rest, " ", &rest));)
		vector_push(&words, strcmp(word, "@") ? word : path);
	vector_push(&words, NULL);
	AUTO(error_destroy_at) struct error *error = run(&words, out, &outcome);

	fclose(out);
	if (error) {
		outcome.status = 2;
		outcome.complaint = TAKE(error->message);
	}
	return outcome;
}

void prep_outcome_free(struct prep_outcome *outcome)
{
	free(outcome->report);
	free(outcome->complaint);
}
