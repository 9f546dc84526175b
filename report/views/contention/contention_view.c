#include "report/views/contention/contention_view.h"

#include <inttypes.h>

#include "report/output/document.h"
#include "report/output/json.h"

enum {
	MOST_THREADS_LISTED = 6
};

static bool is_json(const struct workspace *workspace)
{
	return workspace->options->format == FORMAT_JSON;
}

static void print_threads(const char *role, const u32_vector *tids, FILE *out)
{
	if (!tids->count)
		return;
	fprintf(out, "%26s%s", "", role);
	for (size_t i = 0; i < MIN(tids->count, MOST_THREADS_LISTED); i++)
		fprintf(out, "%s %u", i ? "," : "", tids->at[i]);
	if (tids->count > MOST_THREADS_LISTED)
		fprintf(out, " and %zu more", tids->count - MOST_THREADS_LISTED);
	fputc('\n', out);
}

static void print_line(const struct contended_line *line, uint64_t whole, FILE *out)
{
	fprintf(out,
		"\n%.2f%%  %s sharing: line %#" PRIx64 "%s%s, between %u threads of process %u",
		percent_of(line->cost.period, whole), line->is_true_sharing ? "true" : "false",
		line->address, line->object ? " of " : "", line->object ?: "", line->threads,
		line->pid);
	if (line->hitm)
		fprintf(out, ", %" PRIu64 " HITM", line->hitm);
	fprintf(out, "\n%8s%8s%6s  member\n", "Percent", "offset", "size");
	vector_each(member, &line->members) {
		fprintf(out, "%8.2f%8u%6u  %s\n", percent_of(member->cost.period, whole),
			member->offset, member->size, member->name);
		print_threads("read by", &member->readers, out);
		print_threads("written by", &member->writers, out);
		vector_each(source, &member->sources)
			fprintf(out, "%26sat %s\n", "", *source);
	}
}

void findings_print_contention(struct workspace *workspace, FILE *out)
{
	AUTO(contention_free) struct contention contention = { 0 };

	contention_find(&contention, workspace);
	if (is_json(workspace)) {
		json_object *object = json_envelope(workspace, NULL);

		json_put_contention(object, &contention);
		json_print(object, out);
		return;
	}
	fprintf(out, "# %.1f%% of %" PRIu64 " samples have a data address\n",
		percent_of(contention.with_address, contention.total.samples),
		contention.total.samples);
	vector_each(line, &contention.lines)
		print_line(line, contention.total.period, out);
	if (!contention.lines.count)
		fputs(contention.with_address
			      ? "No contended cache line was found.\n"
			      : "For addresses, record with -e '{mem-loads,mem-stores}'.\n",
		      out);
}

static void print_proposal(struct workspace *workspace, const struct proposal *proposal, FILE *out)
{
	fprintf(out, "// %s in %s: %.2f%% of the memory cost\n", proposal->type,
		shown_binary_path(workspace, proposal->binary), proposal->percent);
	vector_each(reason, &proposal->reasons)
		fprintf(out, "// %s\n", *reason);
	fprintf(out,
		"// Cache lines that hold 90%% of its cost: %" PRIu64 " -> %" PRIu64
		". Size: %" PRIu64 " -> %" PRIu64 " bytes.\n",
		proposal->before.hot_lines, proposal->after.hot_lines, proposal->before.size,
		proposal->after.size);
	vector_each(check, &proposal->checks)
		fprintf(out, "// %s\n", *check);
	vector_each(line, &proposal->declaration)
		fprintf(out, "%s\n", *line);
	fputc('\n', out);
}

void findings_print_advice(struct workspace *workspace, FILE *out, string_vector *notes)
{
	AUTO(advice_free) struct advice advice = { 0 };

	advice_work_out(&advice, workspace);
	if (is_json(workspace)) {
		json_object *object = json_envelope(workspace, NULL);

		json_put_advice(object, &advice);
		json_print(object, out);
	}
	vector_each(proposal, &advice.proposals)
		if (!is_json(workspace))
			print_proposal(workspace, proposal, out);
	vector_each(why, &advice.withheld)
		vector_push(notes, must_strdup(*why));
	if (!advice.types->types.count)
		vector_push(
			notes,
			must_strdup(
				"no advice: no such type has samples\nprep --data-type says why"));
	else if (!advice.proposals.count && !advice.withheld.count)
		vector_push(
			notes,
			must_strdup(
				"no advice: there is little to gain, too few samples, or no type that you can change"));
}
