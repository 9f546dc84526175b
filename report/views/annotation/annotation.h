/* annotation: the model of --annotate: a function's instructions, with their costs. */
#pragma once

#include "report/output/figures.h"

/* By enum percent_type, and ending with NULL. */
extern const char *const percent_type_names[];

/* All strings are printable, and all `costs` have an item for each event. */
struct annotated_instruction {
	uint64_t address;
	uint64_t target;   /* of a direct jump or call, or 0 */
	uint32_t jumps_to; /* the index of that, for a jump within the function; or NO_ID */
	bool is_jump_target;
	bool is_call;
	bool accesses_memory;
	bool is_undecoded;
	bool is_cold; /* in a stretch that costs so little that it may be folded away */

	const char *text;
	const char *file; /* NULL if not known */
	uint32_t line;
	const char *source; /* the text of that line, or NULL */
	const char *type;   /* that it accesses, or NULL */
	const char *member;
	struct typed_access access;
	string_vector explanation; /* of how it got its type, if that was asked for */
	struct cost *costs;
	struct cost *candidate_for; /* the unattributed cost that may be its own; or NULL */
};

struct annotation {
	uint32_t function;
	struct cost *costs;
	struct cost *unattributed; /* no one instruction can be blamed for these */
	bool lacks_intel_syntax;   /* which was asked for */
	struct arena arena;
	VECTOR(struct annotated_instruction) instructions; /* none if the code can't be read */
	u32_vector by_heat;				   /* those with samples, hottest first */
};

struct sampled_function {
	uint32_t key;
	struct cost *costs;
	u32_vector cells;
};

/* Annotates functions one at a time, since all of them together can be very large. */
struct annotator {
	struct workspace *workspace;
	struct arena arena;
	KEY_TABLE(struct sampled_function) functions;
	u32_vector chosen;	/* the functions that were asked for, hottest first */
	uint32_t unread_kernel; /* the binary, if its functions were not chosen for lack of code */
	bool explains;
	bool shows_cold;  /* in text */
	bool skips_types; /* which are slow to find for instructions that have no samples */
};

/* `annotator` must be zeroed. */
void annotator_init(struct annotator *annotator, struct workspace *workspace);
/* Fills `chosen`. `wanted` is a list of names, or NULL for every function. Notes those in vain. */
void annotator_choose(struct annotator *annotator, const char *wanted);
void annotator_free(struct annotator *annotator);

struct annotation *annotation_build(struct annotator *annotator, uint32_t id);
void annotation_destroy(struct annotation *annotation);
DEFINE_CLEANUP(struct annotation, annotation_destroy)

/* For an annotation that `lacks_intel_syntax`. */
const char *annotation_why_no_intel_syntax(const struct workspace *workspace);

/* By the workspace's percent type. */
struct shares annotation_shares(const struct annotation *annotation,
				const struct workspace *workspace, const struct cost *costs);
/* Sorts `by_heat`: by the sort event's percentage, and then by the other events'. */
void annotation_rank(struct annotation *annotation, const struct workspace *workspace);
