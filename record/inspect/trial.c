#include "record/inspect/trial.h"

struct error *trial_settle(const struct machine *machine, const char *list, struct setup *setup)
{
	AUTO_FREE char *copy = list ? must_strdup(list) : NULL;
	uint32_t self = getpid();
	struct sampling_request request = { .event_lists = { .at = &copy, .count = list ? 1 : 0 } };
	struct sampling_scope scope = { .pids = { .at = &self, .count = 1 } };

	return setup_settle(machine, &request, &scope, setup);
}
