#include "record/runs.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "common/base/clock.h"
#include "common/base/file_privacy.h"
#include "common/base/files.h"
#include "common/base/folder.h"
#include "record/capture/wakeups.h"
#include "record/command.h"

struct side {
	const char *name; /* of its folder, inside the one that -o names */
	char **command;
};

struct series {
	const struct record_options *options;
	int (*record)(const struct record_options *);
	struct side sides[2];
	size_t side_count;
	char *name;
	off_t input_start; /* -1 if standard input can't be read again */
	sigset_t first_mask;
	sigset_t awaited;
	int stop_signal;
};

static struct error *make_folder(const char *parent, const char *name)
{
	AUTO_FREE char *path = must_format("%s%s%s", parent, *name ? "/" : "", name);

	TRY(file_refuse_foreign_link(path));
	bool is_new = !mkdir(path, 0777);

	if (!is_new && errno != EEXIST)
		return error_from_errno(errno, "cannot create the folder %s", path);
	AUTO(close_fd) int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0)
		return error_from_errno(errno, "cannot keep the runs in %s", path);
	if (is_new)
		file_give_to_sudo_caller(fd);
	return NULL;
}

static bool is_name_of_run(const char *name)
{
	return strspn(name, "0123456789") == 3 && !strcmp(name + 3, ".data");
}

/* Or an earlier, longer series would pass for a part of this one. */
static struct error *retire_earlier_runs(const char *parent, const char *kept)
{
	static const char *const folders[] = { "", "base/", "new/" };

	for (size_t i = 0; i < ARRAY_SIZE(folders); i++) {
		AUTO(string_vector_free) string_vector names = { 0 };

		folder_list(&names, "%s/%s", parent, folders[i]);
		vector_each(name, &names) {
			AUTO_FREE char *path = must_format("%s/%s%s", parent, folders[i], *name);
			AUTO_FREE char *old = must_format("%s.old", path);

			if (is_name_of_run(*name) && strcmp(path, kept) != 0 && rename(path, old))
				return error_from_errno(errno, "cannot move %s aside", path);
		}
	}
	return NULL;
}

/* Every run gets the same input: a file from the same place, and in place of a pipe, nothing. */
static void renew_input(const struct series *series)
{
	if (series->input_start >= 0) {
		lseek(STDIN_FILENO, series->input_start, SEEK_SET);
	} else if (!isatty(STDIN_FILENO)) {
		AUTO(close_fd) int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);

		dup2(nothing, STDIN_FILENO);
	}
}

static int wait_for_run(struct series *series, pid_t recorder)
{
	siginfo_t info;
	int status;

	while (waitpid(recorder, &status, WNOHANG) != recorder) {
		if (sigwaitinfo(&series->awaited, &info) < 0 || info.si_signo == SIGCHLD)
			continue;
		series->stop_signal = info.si_signo;
		if (!signal_is_from_terminal(info.si_signo, info.si_code))
			kill(recorder, info.si_signo);
	}
	return command_shell_status(status);
}

/* Sets `status`, unless the run could not even begin. */
static struct error *record_run(struct series *series, const struct side *side, unsigned round,
				int *status)
{
	struct record_options options = *series->options;
	AUTO_FREE char *path = must_format("%s/%s%s%03u.data", options.output, side->name,
					   *side->name ? "/" : "", round);
	AUTO_FREE char *title = must_format("%s%srun %u of %" PRIu64, side->name,
					    *side->name ? " " : "", round, options.runs);

	options.output = path;
	options.command = side->command;
	options.run = (struct run){ round, series->name, title };
	AUTO(close_fd) int earlier = open(path, O_PATH | O_CLOEXEC);

	renew_input(series);
	pid_t recorder = fork();

	if (recorder < 0)
		return error_from_errno(errno, "cannot start %s", title);
	if (!recorder) {
		sigprocmask(SIG_SETMASK, &series->first_mask, NULL);
		_exit(series->record(&options));
	}
	*status = wait_for_run(series, recorder);
	bool has_started = !access(path, F_OK) && !file_is_at(earlier, path);

	if (round == 1 && side == series->sides && has_started)
		TRY(retire_earlier_runs(series->options->output, path));
	if (series->stop_signal && !*status)
		*status = STATUS_SIGNALLED + series->stop_signal;
	return *status ? error_new("%s ended with status %d, so there are no more runs", title,
				   *status)
		       : NULL;
}

static struct error *record_all(struct series *series, int *status)
{
	const struct record_options *options = series->options;

	TRY(make_folder(options->output, ""));
	for (size_t i = 0; options->rival && i < series->side_count; i++)
		TRY(make_folder(options->output, series->sides[i].name));
	/* Base, new, new, base: neither side gains from going first, or from a steady drift. */
	for (unsigned round = 1; round <= options->runs; round++)
		for (size_t i = 0; i < series->side_count; i++)
			TRY(record_run(series, &series->sides[(round - 1 + i) % series->side_count],
				       round, status));
	return NULL;
}

int runs_record(const struct record_options *options, int (*record)(const struct record_options *))
{
	AUTO_FREE char *name = must_format("%" PRIu64 "-%d", clock_ns(CLOCK_REALTIME), getpid());
	struct series series = {
		.options = options,
		.record = record,
		.sides = { { options->rival ? "base" : "", options->command },
			   { "new", options->rival } },
		.side_count = options->rival ? 2 : 1,
		.name = name,
		.input_start = lseek(STDIN_FILENO, 0, SEEK_CUR),
		.awaited = wakeups_signals(false),
	};
	int status = 0;

	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &series.awaited, &series.first_mask);
	AUTO(error_destroy_at) struct error *error = record_all(&series, &status);
	AUTO_FREE char *advice = must_format("compare them with: prep --diff %s/base %s/new",
					     options->output, options->output);

	if (error) {
		tell_user("prec", error->message);
		return status ?: STATUS_PREC_FAILED;
	}
	if (options->rival && !options->quiet)
		tell_user("prec", advice);
	return 0;
}
