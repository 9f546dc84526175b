/* What prec's options mean together, and which of them can't go together. */
#include "common/model/batch.h"
#include "common/model/event_names.h"
#include "format/output.h"
#include "record/options.h"

bool record_options_follow_command(const struct record_options *options)
{
	const struct sampling_scope *scope = &options->scope;

	return !options->all_cpus && !scope->cpus.count && !scope->pids.count && !scope->tids.count;
}

static bool has_target(const struct record_options *options)
{
	return options->command || !record_options_follow_command(options);
}

static struct error *check_combination(const struct record_options *options)
{
	const struct sampling_scope *scope = &options->scope;

	if (options->request.frequency && options->request.period)
		return error_new("-F and -c both set the rate\nuse one of them");
	if (options->all_cpus && (scope->pids.count || scope->tids.count))
		return error_new(
			"-a watches every process, so it can't go with -p or -t\nuse one of them");
	if (options->sampler == SAMPLER_PTRACE && !record_options_follow_command(options))
		return error_new("ptrace samples only a command\nleave out -a, -C, -p and -t");
	if (options->vmlinux && options->no_kernel_code)
		return error_new("--vmlinux is of no use with --no-kernel-code\nuse one of them");
	if (options->request.off_cpu && options->threads > 1)
		return error_new(
			"--off-cpu follows threads from CPU to CPU, so it needs --threads 1");
	if (options->request.off_cpu && scope->cpus.count)
		return error_new(
			"a thread that blocks may wake on any CPU, so --off-cpu can't go with -C\n"
			"use -a --filter 'cpu == N'");
	if (options->live && strcmp(options->output, "-"))
		return error_new("--live writes to standard output, so it can't go with -o");
	if (!has_target(options))
		return error_new(
			"nothing to record\n"
			"give a command, -p PID for a running process, or -a for all CPUs; see --help");
	return NULL;
}

/* Splits the operands at --versus, in a copy, as the whole command line is recorded. */
static struct error *settle_runs(struct record_options *options)
{
	if (!options->command)
		return error_new("--runs needs a command to run");
	if (output_is_stdout(options->output))
		return error_new("--runs writes many files, so -o must name a folder");
	size_t split = 0;

	for (char **word = options->command; *word; word++) {
		bool splits = !split && !strcmp(*word, "--versus");

		vector_push(&options->words, splits ? NULL : *word);
		split = splits ? options->words.count : split;
	}
	vector_push(&options->words, NULL);
	options->command = options->words.at;
	options->rival = split ? options->words.at + split : NULL;
	if (split && (!*options->command || !*options->rival))
		return error_new("--versus needs a command on each side");
	return NULL;
}

static struct error *check_steering(const struct record_options *options)
{
	if (options->request.only_user && options->request.only_kernel)
		return error_new("--all-user and --all-kernel leave nothing\nuse one of them");
	if (options->starts_paused && !options->control)
		return error_new("-D -1 waits for an order to start, so it needs --control");
	if (options->switching.most_files && !options->switching.is_on)
		return error_new("--switch-max-files needs --switch-output");
	if (options->runs && (options->switching.is_on || options->max_size))
		return error_new("each of --runs needs one whole file\n"
				 "leave out --switch-output and --max-size");
	return NULL;
}

struct error *record_options_settle(struct record_options *options)
{
	if (!options->output)
		options->output = options->live ? "-" : options->runs ? "prec.runs" : "prec.data";
	TRY(options->runs ? settle_runs(options) : NULL);
	if (options->names_memory_source && !options->request.event_lists.count)
		vector_push(&options->request.event_lists, must_strdup(MEM_EVENTS));
	vector_each(filter, &options->implied_filters)
		vector_push(&options->request.filters, { *filter, 0 });
	options->all_cpus |=
		(options->live && !has_target(options)) ||
		(options->implied_filters.count && record_options_follow_command(options));
	TRY(check_steering(options));
	return check_combination(options);
}

const char *record_options_scope(const struct record_options *options)
{
	bool is_part = options->delay_ms || options->request.filters.count || options->control ||
		       options->switching.is_on || options->scope.without_children;

	if (!record_options_follow_command(options))
		return SCOPE_TIME_SPAN;
	return is_part ? SCOPE_PART : NULL;
}
