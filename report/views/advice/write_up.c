#include "report/views/advice/write_up.h"

#include <inttypes.h>

#include "common/base/numbers.h"
#include "common/base/text.h"
#include "report/views/advice/declaration.h"
#include "report/views/advice/patterns.h"
#include "report/views/advice/reordering.h"

enum {
	MOST_VISITS_TOLD = 3,
	MOST_NAMES = 8,
};

/* Takes `sentence`. */
static void say(string_vector *sentences, char *sentence)
{
	vector_push(sentences, text_printable(sentence));
	free(sentence);
}

static void explain_sharing(const struct arrangement *better, string_vector *reasons)
{
	AUTO_VECTOR byte_buffer names = { 0 };

	vector_each(placed, &better->members)
		if (placed->users)
			buffer_printf(&names, "%s%s", names.count ? ", " : "",
				      placed->member->name);
	if (names.count)
		say(reasons,
		    must_format(
			    "False sharing: members that different threads use get lines of their own (%s).",
			    buffer_string(&names)));
	if (better->fills_lines)
		say(reasons,
		    must_strdup(
			    "False sharing: different threads use neighbouring objects, so each gets whole lines."));
	say(reasons,
	    must_format("On the heap, it now needs aligned_alloc(%d, ...), or C++17's new.",
			CACHE_LINE));
}

/* In the declared order. */
static void append_used(byte_buffer *out, const struct type *type, const struct visit *visit)
{
	size_t count = 0;

	for (size_t i = 0; i < type->member_count; i++) {
		bool is_used = false;

		vector_each(use, &visit->uses)
			is_used |= use->member == i && use->chance >= LIKELY;
		if (is_used && count++ < MOST_NAMES)
			buffer_printf(out, "%s%s", count > 1 ? ", " : "",
				      declaration_name_of(&type->members[i]));
	}
	if (count > MOST_NAMES)
		buffer_printf(out, " and %zu more", count - MOST_NAMES);
}

/* Whether the layout changes enough for it to be told. */
static bool explain_visit(const struct candidate *it, const struct new_layout *layout, size_t index,
			  string_vector *reasons)
{
	const struct visit *visit = &it->usage->visits.at[index];
	struct traffic before = cost_model_traffic(it->model, index, &it->declared, 1),
		       after = cost_model_traffic(it->model, index, layout->parts, layout->count);
	bool shrinks = !visit_is_sequential(visit) && after.footprint < 0.9 * before.footprint;
	AUTO_VECTOR byte_buffer text = { 0 };

	if (!shrinks && after.lines > 0.95 * before.lines)
		return false;
	buffer_printf(&text, "%s uses ", visit->function);
	append_used(&text, it->declared.type, visit);
	buffer_printf(&text, " (%.0f bytes) %s. Cache lines for each object: %.2f -> %.2f.",
		      before.used_bytes, pattern_names[visit->pattern].how, before.lines,
		      after.lines);
	if (shrinks) {
		AUTO_FREE char *from = format_byte_size((uint64_t)before.footprint);
		AUTO_FREE char *to = format_byte_size((uint64_t)after.footprint);

		buffer_printf(&text, " For all: about %s -> %s.", from, to);
	}
	vector_push(reasons, text_printable(buffer_string(&text)));
	return true;
}

static void explain(const struct candidate *it, const struct new_layout *layout,
		    string_vector *reasons)
{
	uint64_t before = it->declared.size, after = layout->parts->size;

	if (arrangement_parts_threads(layout->parts)) {
		explain_sharing(layout->parts, reasons);
		return;
	}
	for (size_t i = 0, told = 0; i < it->usage->visits.count && told < MOST_VISITS_TOLD; i++)
		told += explain_visit(it, layout, i, reasons);
	if (layout->count == 1 && after < before)
		say(reasons,
		    must_format("Closing holes saves %" PRIu64 " of its %" PRIu64 " bytes.",
				before - after, before));
}

static void add_check(struct proposal *proposal, const char *sentence)
{
	vector_push(&proposal->checks, must_strdup(sentence));
}

/* What the programmer has to do, besides declaring the parts. */
static void list_changes(const struct candidate *it, struct proposal *proposal)
{
	if (it->usage->spacing == SPACING_ARRAY) {
		add_check(
			proposal,
			"Give each array of it a parallel array of each new struct, and reach a moved member by the object's index.");
		add_check(
			proposal,
			"Allocate, grow, sort and free those arrays together. Code that has only a pointer needs the index too.");
	} else {
		add_check(
			proposal,
			"Allocate and free the cold part with each object, and reach a moved member through cold_part.");
		add_check(
			proposal,
			"Take the cold parts from a pool of their own: between the hot parts, they would undo the gain.");
	}
	add_check(proposal,
		  "Code that copies, clears or compares whole objects must do so for each part.");
	add_check(
		proposal,
		"Check that hot code doesn't pass a moved member's address to a function, which is not seen as a use.");
}

static void list_blocks(const struct new_layout *layout, struct proposal *proposal)
{
	AUTO_VECTOR byte_buffer tied = { 0 };

	for (const struct arrangement *part = layout->parts; part < layout->parts + layout->count;
	     part++) {
		for (size_t first = 0, end; first < part->members.count; first = end) {
			end = reordering_block_end(part, first, BOND_ORDER);
			if (end - first > 1)
				buffer_printf(
					&tied, "%s%s to %s", tied.count ? ", " : "",
					declaration_name_of(part->members.at[first].member),
					declaration_name_of(part->members.at[end - 1].member));
		}
	}
	if (tied.count)
		say(&proposal->checks,
		    must_format(
			    "Keep these in order, since the code may treat them as one block: %s.",
			    buffer_string(&tied)));
}

static void list_checks(const struct candidate *it, const struct new_layout *layout,
			struct proposal *proposal)
{
	if (layout->count > 1)
		list_changes(it, proposal);
	if (it->declared.is_compilers) {
		add_check(proposal,
			  "Check that no #[repr(C)] or unsafe code depends on its layout.");
	} else {
		add_check(
			proposal,
			"Check that no memset, memcpy, memcmp, cast or offsetof depends on the order of members.");
		add_check(
			proposal,
			"Check initialisers without names, file and network formats, and code that is built apart.");
	}
	add_check(
		proposal,
		"Check that threads which did not run here don't write what now shares a cache line.");
	if (it->declared.type->source == SOURCE_IS_CXX && !it->declared.is_compilers)
		add_check(
			proposal,
			"Check constructors and destructors: members are built in the new order (see -Wreorder).");
	list_blocks(layout, proposal);
}

static struct footprint footprint_of(const struct arrangement *arrangement)
{
	return (struct footprint){ arrangement->size, arrangement_hot_lines(arrangement) };
}

static struct proposed_part part_of(const struct new_layout *layout, size_t index)
{
	AUTO_FREE char *name = declaration_part_name(layout, index);
	struct proposed_part part = { .name = text_printable(name),
				      .footprint = footprint_of(&layout->parts[index]) };

	vector_each(placed, &layout->parts[index].members)
		if (!member_is_implicit(placed->member))
			vector_push(&part.order,
				    text_printable(declaration_name_of(placed->member)));
	return part;
}

struct proposal write_up(const struct advice *advice, const struct candidate *it,
			 const struct new_layout *layout, struct subject subject)
{
	const struct catalog *catalog = &advice->workspace->profile.catalog;
	AUTO_VECTOR byte_buffer text = { 0 };
	struct proposal proposal = {
		.subject = subject,
		.saved_percent = 100 * layout->saving / advice->usages.whole,
		.before = footprint_of(&it->declared),
		.part_count = layout->count,
		.is_by_hand = !declaration_write(
			layout, !binary_is_kernel(catalog->binaries.at[subject.binary].kind),
			&text),
	};

	buffer_string(&text);
	for (char *rest = text.at, *line; (line = strsep(&rest, "\n")) && rest;)
		vector_push(&proposal.declaration, text_printable(line));
	for (size_t i = 0; i < layout->count; i++)
		proposal.parts[i] = part_of(layout, i);
	explain(it, layout, &proposal.reasons);
	list_checks(it, layout, &proposal);
	return proposal;
}
