#include <errno.h>
#include <fcntl.h>

#include "common/base/text.h"
#include "record/inspect/inspect.h"
#include "record/runs.h"
#include "record/session.h"

static void complain(struct error *error)
{
	tell_user("prec", error->message);
	error_destroy(error);
}

/* Or a message would go to whatever took a closed stream's number. The command finds it closed. */
static void reserve_standard_streams(void)
{
	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY | O_CLOEXEC) < 0)
			return;
}

static int finish_printing(void)
{
	if (!fflush(stdout) && !ferror(stdout))
		return 0;
	complain(error_from_errno(errno, "cannot write to standard output"));
	return STATUS_PREC_FAILED;
}

/* For when memory runs out, which can happen anywhere. */
static struct command *running_command;

static void outlast_command(void)
{
	if (running_command)
		command_outlast(running_command);
}

static int record(const struct record_options *options)
{
	AUTO(session_free) struct session session = { .options = options };

	running_command = &session.command;
	struct error *error = session_record(&session);
	bool failed = error;

	if (failed)
		complain(error);
	int status = session_wait_for_command(&session);

	running_command = NULL;
	return failed ? session.failure_status : status;
}

int main(int argc, char **argv)
{
	AUTO(record_options_free) struct record_options options = { 0 };

	/* A binary that libelf has no room for should cost its names, and not the recording. */
	alloc_init((struct alloc_policy){ STATUS_PREC_FAILED, .covers_libraries = false,
					  .last_act = outlast_command });
	reserve_standard_streams();
	text_init();
	struct error *error = record_options_parse(argc, argv, &options);

	if (error) {
		complain(error);
		return STATUS_PREC_FAILED;
	}
	if (options.help)
		record_options_print_help(stdout);
	else if (options.version)
		puts("prec " PREC_VERSION);
	else if (options.list)
		inspect_list_events(&real_kernel, stdout);
	else if (options.check)
		return inspect_machine(&real_kernel, stdout) ? finish_printing()
							     : STATUS_PREC_FAILED;
	else if (options.runs)
		return runs_record(&options, record);
	else
		return record(&options);
	return finish_printing();
}
