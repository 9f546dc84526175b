/* --contention. */
#include <inttypes.h>

#include "common/base/numbers.h"
#include "report/views/contention/contention.h"
#include "report/views/view.h"
#include "report/workspace/counts.h"
#include "report/workspace/miss_notes.h"
#include "report/workspace/skid_notes.h"

EMBED(contention_script, EMBEDDED_FILE("report/views/contention/contention.js"));

enum {
	MOST_LISTED = 6,
	MOST_LINES_ON_PAGE = 40,
	INDENT = 26,
};

static struct error *build(void *model, struct view_set *set)
{
	return contention_find(model, set->workspace);
}

static void destroy(void *model)
{
	contention_free(model);
}

static const char *on_lack_of_addresses(const struct workspace *workspace)
{
	return skid_is_inconclusive(&workspace->profile)
		       ? "The timer gave no addresses, as its skid is inconclusive."
		       : "For addresses, record with -e '{mem-loads,mem-stores}'.";
}

static void add_notes(void *model, struct workspace *workspace)
{
	AUTO_FREE char *whole = miss_note_on_hardware(&workspace->profile);

	if (whole)
		note_add(workspace, NOTE_REMARK, "%s", whole);
	if (!((const struct contention *)model)->with_address)
		note_add(workspace, NOTE_REMARK, "%s", on_lack_of_addresses(workspace));
}

static uint32_t pid_of(const struct contended_line *line, uint32_t tid)
{
	vector_each(process, &line->processes)
		if (number_set_has(&process->tids, tid))
			return process->pid;
	return tid;
}

static void end_list(struct document *document, size_t count)
{
	if (count > MOST_LISTED)
		buffer_printf(&document->pending, " and %zu more", count - MOST_LISTED);
	document_line(document, "%s", "");
}

/* Among several processes, a thread other than a process's first is PID/TID. */
static void add_threads(struct document *document, const struct contended_line *line,
			const char *role, const u32_vector *tids)
{
	if (!tids->count)
		return;
	buffer_printf(&document->pending, "%*s%s", INDENT, "", role);
	for (size_t i = 0; i < MIN(tids->count, MOST_LISTED); i++) {
		uint32_t pid = pid_of(line, tids->at[i]);

		buffer_printf(&document->pending, "%s ", i ? "," : "");
		if (line->processes.count > 1 && pid != tids->at[i])
			buffer_printf(&document->pending, "%u/", pid);
		buffer_printf(&document->pending, "%u", tids->at[i]);
	}
	end_list(document, tids->count);
}

static void add_processes(struct document *document, const struct contended_line *line)
{
	for (size_t i = 0; i < MIN(line->processes.count, MOST_LISTED); i++)
		buffer_printf(&document->pending, "%s %u %s",
			      i ? "," : "Processes:", line->processes.at[i].pid,
			      line->processes.at[i].name);
	end_list(document, line->processes.count);
}

static void add_heading(struct document *document, const struct contended_line *line,
			uint64_t whole)
{
	buffer_printf(&document->pending,
		      "%.2f%%  %s sharing: line 0x%" PRIx64 "%s%s, between %u threads of ",
		      percent_of(line->cost.period, whole),
		      line->is_true_sharing ? "true" : "false", line->address,
		      line->object ? " of " : "", line->object ?: "", line->threads);
	if (line->processes.count > 1)
		buffer_printf(&document->pending, "%zu processes", line->processes.count);
	else
		buffer_printf(&document->pending, "process %u", line->processes.at->pid);
	if (line->hitm)
		buffer_printf(&document->pending, ", %" PRIu64 " HITM", line->hitm);
	document_line(document, "%s", "")->is_heading = true;
}

static void add_sources(struct document *document, const struct shared_member *member,
			struct catalog *catalog)
{
	for (size_t i = 0; i < member->sources.count; i++) {
		struct location_key place = member->places.at[i];

		document_line(document, "%*sat %s", INDENT, "", member->sources.at[i]);
		document_link(document,
			      (struct document_link){
				      LINK_FUNCTION, catalog_function_name(catalog, place.function),
				      place.address, place.function + 1 });
	}
}

static void add_line(struct document *document, const struct contended_line *line,
		     const struct contention *contention)
{
	uint64_t whole = contention->total.period, whole_time = contention->whole_time;

	document_line(document, "%s", "");
	add_heading(document, line, whole);
	if (line->processes.count > 1)
		add_processes(document, line);
	if (whole_time)
		document_line(document, "Time %.2f%%, miss %.2f%%",
			      percent_of(line->cost.time, whole_time),
			      percent_of(line->cost.miss, whole_time));
	document_line(document, "%8s%8s%6s  member", "Percent", "offset", "size");
	vector_each(member, &line->members) {
		document_line(document, "%8.2f%8u%6u  %s", percent_of(member->cost.period, whole),
			      member->offset, member->size, member->name);
		if (member->spot.type)
			document_link(document,
				      (struct document_link){ LINK_MEMBER, .name = member->name });
		add_threads(document, line, "read by", &member->readers);
		add_threads(document, line, "written by", &member->writers);
		add_sources(document, member, &contention->workspace->profile.catalog);
	}
}

static void to_text(void *model, struct document *document)
{
	const struct contention *contention = model;

	if (counts_are_all(contention->workspace))
		document_line(document, "# callgrind's counts have no data addresses");
	else
		document_line(document, "# %.1f%% of %" PRIu64 " samples have a data address",
			      percent_of(contention->with_address, contention->total.samples),
			      contention->total.samples);
	document_add_remark(document, miss_note_on_hardware(&contention->workspace->profile));
	vector_each(line, &contention->lines)
		add_line(document, line, contention);
	if (!contention->lines.count)
		document_line(document, "%s",
			      contention->with_address
				      ? "No contended cache line was found."
				      : on_lack_of_addresses(contention->workspace));
}

static void put_numbers(json_object *object, const char *name, const u32_vector *numbers)
{
	json_object *list = json_put(object, name, json_object_new_array());

	vector_each(number, numbers)
		json_object_array_add(list, json_object_new_uint64(*number));
}

static void put_share(json_object *object, struct cost cost, const struct contention *contention)
{
	json_put(object, "percent",
		 json_percent(percent_of(cost.period, contention->total.period)));
	json_put_number(object, "samples", cost.samples);
	if (!contention->whole_time)
		return;
	json_put(object, "time_percent",
		 json_percent(percent_of(cost.time, contention->whole_time)));
	json_put(object, "miss_percent",
		 json_percent(percent_of(cost.miss, contention->whole_time)));
}

static void put_shared_member(json_object *object, const struct shared_member *member,
			      const struct contention *contention)
{
	json_put_number(object, "offset", member->offset);
	json_put_number(object, "size", member->size);
	json_put_text(object, "member", member->name);
	put_share(object, member->cost, contention);
	put_numbers(object, "readers", &member->readers);
	put_numbers(object, "writers", &member->writers);
	json_put_strings(object, "sources", &member->sources);
}

static void put_contender(json_object *object, const struct contender *process)
{
	json_put_number(object, "pid", process->pid);
	json_put_text(object, "name", process->name);
	put_numbers(object, "tids", &process->tids);
}

static void put_line(json_object *entry, const struct contended_line *line,
		     const struct contention *contention)
{
	static const char *const memories[] = {
		[MEMORY_PRIVATE] = "private", [MEMORY_SHARED] = "shared", [MEMORY_KERNEL] = "kernel"
	};

	json_put_address(entry, "address", line->address);
	json_put_text(entry, "memory", memories[line->memory]);
	json_put_text(entry, "object", line->object);
	json_put_number(entry, "pid", line->processes.at->pid);
	vector_each(process, &line->processes)
		put_contender(json_append(entry, "processes", json_object_new_object()), process);
	json_put_text(entry, "sharing", line->is_true_sharing ? "true" : "false");
	json_put_number(entry, "threads", line->threads);
	put_share(entry, line->cost, contention);
	json_put_number(entry, "hitm", line->hitm);
	vector_each(member, &line->members)
		put_shared_member(json_append(entry, "members", json_object_new_object()), member,
				  contention);
}

static void to_json(void *model, json_object *object)
{
	const struct contention *contention = model;
	json_object *all = json_put(object, "contention", json_object_new_object());

	json_put_number(all, "samples", contention->total.samples);
	json_put_number(all, "with_address", contention->with_address);
	json_object *lines = json_put(all, "lines", json_object_new_array());

	vector_each(line, &contention->lines)
		put_line(json_append_object(lines), line, contention);
}

static void to_page(void *model, json_object *object)
{
	struct contention costliest = *(const struct contention *)model;

	json_put_number(object, "line_count", costliest.lines.count);
	costliest.lines.count = MIN(costliest.lines.count, MOST_LINES_ON_PAGE);
	to_json(&costliest, object);
}

const struct view contention_view = {
	.name = "contention",
	.option = "contention",
	.help = "cache lines that threads fight for",
	.traits = VIEW_REPLAYS,
	.details = CONTENTION_DETAILS,
	.model_size = sizeof(struct contention),
	.build = build,
	.destroy = destroy,
	.add_notes = add_notes,
	.to_text = to_text,
	.to_json = to_json,
	.to_page = to_page,
	.page_script = contention_script,
};
