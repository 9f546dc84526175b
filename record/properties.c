#include "record/properties.h"

#include <inttypes.h>
#include <sys/utsname.h>
#include <time.h>

#include "common/base/buffer.h"
#include "record/counters/cpu_info.h"

static const char *processor_name(struct arena *strings)
{
	AUTO_FREE char *info = cpu_info_read(real_kernel.root);
	AUTO_FREE char *name = cpu_info_field(info, "model name");

	return arena_strdup(strings, name);
}

/* Quoted so that it can be pasted into a shell. */
static const char *command_text(char **words, struct arena *strings)
{
	AUTO_VECTOR byte_buffer text = { 0 };

	for (char **word = words; *word; word++) {
		const char *quote =
			**word && !strpbrk(*word, " \t\n\"'\\$`&|;<>(){}[]*?!#~") ? "" : "'";

		buffer_printf(&text, "%s%s", word == words ? "" : " ", quote);
		for (const char *at = *word; *at; at++)
			buffer_append(&text, *at == '\'' ? "'\\''" : at, *at == '\'' ? 4 : 1);
		buffer_printf(&text, "%s", quote);
	}
	return arena_strndup(strings, buffer_string(&text), MIN(text.count, 1 << 16));
}

static void add_number(const char *name, uint64_t number, struct arena *strings,
		       property_vector *properties)
{
	vector_push(properties, { name, arena_format(strings, "%" PRIu64, number) });
}

void properties_gather(const struct record_options *options, struct arena *strings,
		       property_vector *properties)
{
	struct utsname machine = { 0 };
	time_t now = time(NULL);
	char started[32];

	uname(&machine);
	strftime(started, sizeof(started), "%FT%TZ", gmtime_r(&now, &(struct tm){ 0 }));
	vector_push(properties, { "host", arena_strdup(strings, machine.nodename) });
	vector_push(properties, { "arch", arena_strdup(strings, machine.machine) });
	vector_push(properties, { "kernel", arena_strdup(strings, machine.release) });
	vector_push(properties, { "processor", processor_name(strings) });
	add_number("cpus", sysconf(_SC_NPROCESSORS_ONLN), strings, properties);
	if (sysconf(_SC_LEVEL2_CACHE_SIZE) > 0)
		add_number(PROPERTY_L2_SIZE, sysconf(_SC_LEVEL2_CACHE_SIZE), strings, properties);
	vector_push(properties, { "started", arena_strdup(strings, started) });
	vector_push(properties, { "command", command_text(options->command_line, strings) });
	vector_push(properties, { "recorder", "prec " PREC_VERSION });
	if (record_options_scope(options))
		vector_push(properties, { PROPERTY_SCOPE, record_options_scope(options) });
	if (options->run.number) {
		vector_push(properties, { PROPERTY_SERIES, options->run.series });
		add_number(PROPERTY_RUN, options->run.number, strings, properties);
	}
}

void properties_of_ending(const struct command *command, struct arena *strings,
			  property_vector *properties)
{
	if (!command->usage.wall_time)
		return;
	add_number(PROPERTY_WALL_TIME, command->usage.wall_time, strings, properties);
	add_number(PROPERTY_USER_TIME, command->usage.user_time, strings, properties);
	add_number(PROPERTY_SYSTEM_TIME, command->usage.kernel_time, strings, properties);
	add_number(PROPERTY_PEAK_MEMORY, command->usage.peak_memory, strings, properties);
	add_number(PROPERTY_EXIT_STATUS, command->status, strings, properties);
}
