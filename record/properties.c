#include "record/properties.h"

#include <sys/utsname.h>
#include <time.h>

#include "common/base/buffer.h"
#include "common/base/text.h"

static const char *processor_name(struct arena *strings)
{
	AUTO(close_file) FILE *cpuinfo = fopen("/proc/cpuinfo", "re");
	char line[256];

	while (cpuinfo && fgets(line, sizeof(line), cpuinfo))
		if (text_starts_with(line, "model name") && strchr(line, ':'))
			return arena_strdup(strings, text_trim(strchr(line, ':') + 1));
	return "unknown";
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

void properties_gather(char **command_line, struct arena *strings, property_vector *properties)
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
	vector_push(properties,
		    { "cpus", arena_format(strings, "%ld", sysconf(_SC_NPROCESSORS_ONLN)) });
	if (sysconf(_SC_LEVEL2_CACHE_SIZE) > 0)
		vector_push(properties,
			    { PROPERTY_L2_SIZE,
			      arena_format(strings, "%ld", sysconf(_SC_LEVEL2_CACHE_SIZE)) });
	vector_push(properties, { "started", arena_strdup(strings, started) });
	vector_push(properties, { "command", command_text(command_line, strings) });
	vector_push(properties, { "recorder", "prec " PREC_VERSION });
}
