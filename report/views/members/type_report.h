/* type_report: the model of --data-type: each type as a tree of members, with their costs. */
#pragma once

#include "report/views/members/member_use.h"
#include "report/workspace/metrics.h"

/* All strings are printable, and all `costs` have an item for each event. */
struct member_node {
	const char *name;
	const char *type_name;
	struct type *type;	     /* of an array, the element's */
	const struct member *member; /* NULL for the outermost type */
	uint64_t offset;	     /* in the outermost type; in an array, of the first element */
	uint64_t size;
	uint64_t hole_before;	/* unused bytes between the previous member and this one */
	uint64_t padding;	/* unused bytes after its own last member */
	uint64_t virtual_bases; /* those bytes instead, if it has such bases */
	struct cost *costs;
	uint64_t reach;		     /* in bytes; 0 if unknown */
	struct line_set *lines;	     /* only until that is known */
	uint32_t counted_for;	     /* the last cell that it counted, so that none counts twice */
	struct member_node *members; /* NULL if it has none, or is large and has no samples */
	size_t member_count;
	VECTOR(struct member_use)
	uses; /* hottest first; for the page, or if a type was asked for */
};

/* A member whose pointer led to a struct. */
struct type_lead {
	const char *via; /* "struct dict.table" */
	struct cost *costs;
};

struct type_entry {
	struct member_node root;
	VECTOR(struct type_lead) leads; /* hottest first; only when one type was asked for */
	uint32_t binary;
	uint32_t subject; /* as from typing_subject_id() */
	bool is_extra;
};

/* A binary whose samples could not be typed for want of a file. */
struct missing_file {
	uint32_t binary;
	enum untyped_reason reason; /* no code, or no debug info */
	uint64_t samples;
};

struct type_report {
	struct workspace *workspace;
	const char *wanted;
	size_t metric; /* that orders the types */
	struct arena arena;
	u32_vector events;		 /* those that have a column: all but the timer's `other` */
	VECTOR(struct type_entry) types; /* hottest first */
	struct cost untyped[UNTYPED_REASON_COUNT][MAX_EVENTS];
	VECTOR(struct missing_file) missing; /* most samples first */
	string_vector remarks;		     /* on the first few of those */
	bool is_imprecise;	 /* some event doesn't tell which instruction, and another would */
	string_vector unsampled; /* the names that were asked for in vain */
	bool has_unknown_name;	 /* one of those is in no binary either */
	char *suggestion; /* if the type that was asked for has no samples: one that has, or NULL */
};

#define HOW_TO_GET_TYPES "For types, record with -e '{mem-loads,mem-stores}'."

/*
 * `types` must be zeroed. `wanted` names the types to show, or is NULL. The type of `extra`, if
 * any, is shown regardless.
 */
void type_report_build(struct type_report *types, struct workspace *workspace, const char *wanted,
		       const struct typed_access *extra);
/* Leaves it zeroed. */
void type_report_free(struct type_report *types);
/* A sentence, which the caller frees. */
char *type_report_explain_missing(struct workspace *workspace, const struct missing_file *missing);

/* Over all events. Of the timer's `other`, only ticks that may be a wait for memory are counted. */
uint64_t type_report_samples(const struct type_report *types, const struct cost *costs);
/* The innermost member that the access is to, or NULL if its type isn't shown. */
const struct member_node *type_report_find_member(const struct type_report *types,
						  const struct typed_access *access);
/* A cell of the instruction that spends most on the member, or NULL. */
const struct cell_key *type_report_hottest_access(const struct type_report *types,
						  const struct type_entry *entry,
						  const struct member_node *member);
