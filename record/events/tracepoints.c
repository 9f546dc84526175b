#include "record/events/tracepoints.h"

#include <errno.h>
#include <inttypes.h>

#include "common/base/files.h"
#include "common/base/folder.h"
#include "common/base/nearest_name.h"
#include "common/base/numbers.h"
#include "common/base/text.h"
#include "record/events/syntax.h"

struct tracefs {
	char *events; /* the folder that holds a folder for each system */
	string_vector systems;
};

static void tracefs_free(struct tracefs *tracefs)
{
	free(tracefs->events);
	string_vector_free(&tracefs->systems);
}

static struct error *denied(const char *path)
{
	return error_hint(
		error_from_errno(EACCES, "cannot read %s", path),
		"run as root, or let your group in: sudo mount -o remount,mode=750,gid=$(id -g) /sys/kernel/tracing");
}

/* Everyone may enter the first place while nothing is mounted there; not so the second. */
static struct error *tracefs_find(const char *root, struct tracefs *tracefs)
{
	static const char *const places[] = { "/sys/kernel/tracing", "/sys/kernel/debug/tracing" };

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		free(tracefs->events);
		tracefs->events = must_format("%s%s/events", root, places[i]);
		if (folder_list(&tracefs->systems, "%s", tracefs->events))
			return NULL;
		if (errno == EACCES && i == 0)
			return denied(tracefs->events);
	}
	return error_new("tracefs is not mounted\n"
			 "mount it: sudo mount -t tracefs nodev /sys/kernel/tracing");
}

static void list_all(const struct tracefs *tracefs, string_vector *names)
{
	vector_each(system, &tracefs->systems) {
		AUTO(string_vector_free) string_vector entries = { 0 };

		folder_list(&entries, "%s/%s", tracefs->events, *system);
		vector_each(entry, &entries) {
			AUTO_FREE char *id =
				must_format("%s/%s/%s/id", tracefs->events, *system, *entry);

			if (!access(id, R_OK))
				vector_push(names, must_format("%s:%s", *system, *entry));
		}
	}
}

static struct error *unknown(const struct tracefs *tracefs, const char *system, const char *name)
{
	AUTO(string_vector_free) string_vector names = { 0 };
	AUTO_FREE char *typed = must_format("%s:%s", system, name);
	struct nearest_name nearest = { .typed = typed };
	struct error *error = error_new("there is no such tracepoint");

	list_all(tracefs, &names);
	vector_each(known, &names)
		nearest_name_offer(&nearest, *known);
	if (nearest.name)
		error_hint(error, "did you mean %s?", nearest.name);
	free(nearest.name);
	return error_hint(error, LIST_HINT);
}

struct error *tracepoints_find(const char *root, const char *system, const char *name,
			       uint64_t *ret)
{
	AUTO(tracefs_free) struct tracefs tracefs = { 0 };
	AUTO(string_vector_free) string_vector entries = { 0 };

	TRY(tracefs_find(root, &tracefs));
	system = folder_match(&tracefs.systems, system) ?: system;
	folder_list(&entries, "%s/%s", tracefs.events, system);

	AUTO_FREE char *path = must_format("%s/%s/%s/id", tracefs.events, system,
					   folder_match(&entries, name) ?: name);
	AUTO_FREE char *id = file_read_text("%s", path);

	if (id && parse_u64(id, ret))
		return NULL;
	return !id && errno == EACCES ? denied(path) : unknown(&tracefs, system, name);
}

struct error *tracepoints_list(const char *root, string_vector *names)
{
	AUTO(tracefs_free) struct tracefs tracefs = { 0 };

	TRY(tracefs_find(root, &tracefs));
	list_all(&tracefs, names);
	return tracefs.systems.count && !names->count ? denied(tracefs.events) : NULL;
}

/* A line reads like "field:char comm[16];	offset:8;". */
static void add_fields(char *format, string_vector *fields)
{
	for (char *line; (line = strsep(&format, "\n"));) {
		if (!strstr(line, "field:"))
			continue;
		const char *name = strrchr(strsep(&line, ";"), ' ');

		if (name)
			vector_push(fields, must_strndup(name + 1, strcspn(name + 1, "[")));
	}
}

void tracepoints_list_fields(const char *root, uint64_t number, string_vector *fields)
{
	AUTO(tracefs_free) struct tracefs tracefs = { 0 };
	AUTO(string_vector_free) string_vector names = { 0 };
	AUTO_FREE char *id_line = must_format("\nID: %" PRIu64 "\n", number);

	if (!error_discard(tracefs_find(root, &tracefs)))
		list_all(&tracefs, &names);
	vector_each(name, &names) {
		*strchr(*name, ':') = '/';
		AUTO_FREE char *format = file_read_text("%s/%s/format", tracefs.events, *name);

		if (format && strstr(format, id_line))
			add_fields(format, fields);
	}
	vector_push(fields, must_strdup("comm"));
	vector_push(fields, must_strdup("cpu"));
}
