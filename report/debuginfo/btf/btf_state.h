/* btf_state: what the parts of btf_source share. Private to this folder. */
#pragma once

#include <bpf/btf.h>

#include "report/debuginfo/btf/btf_source.h"
#include "report/debuginfo/source/name_index.h"
#include "report/debuginfo/source/type_reader.h"

/* pahole writes one unit of BTF. The linker puts those of gcc -gbtf one after another. */
struct btf_unit {
	struct btf *btf;
	struct btf *base; /* or NULL */
};

/* One entry of BTF. Void, and an id that is out of range, have the kind BTF_KIND_UNKN. */
struct node {
	const struct btf *btf;
	const struct btf_type *raw;
};

struct aggregate_typedefs {
	const struct btf_type *key; /* a struct or a union */
	struct node first;
	bool has_several;
};

struct named_node {
	struct node node;
	/* pahole writes each compilation unit's functions in one run, after its types. */
	uint32_t run;
};

struct placed_variable {
	uint64_t start;
	uint64_t size;
	struct node node;
};

typedef VECTOR(struct placed_variable) placed_variable_vector;

struct btf_source {
	struct debug_info base;
	struct binary *binary;
	VECTOR(struct btf_unit) units;
	struct type_reader types;
	uint64_t function_types; /* built so far */

	/* Filled by btf_source_indexed(). */
	bool indexed;
	KEY_TABLE(struct aggregate_typedefs) typedefs;
	VECTOR(struct named_node) named_nodes;
	uint32_t runs;
	size_t base_nodes; /* the first so many are the kernel's, if this is a module's BTF */
	struct name_index aggregates; /* these three lead to `named_nodes` */
	struct name_index functions;
	struct name_index variables;
	struct name_index function_symbols; /* by their names up to the first dot */
	struct name_index object_symbols;
	size_t symbols_indexed;
	bool has_gcc_code;
	bool has_clang_code;
	placed_variable_vector per_cpu; /* sorted; empty unless their addresses count from 0 */
	placed_variable_vector thread_locals;

	KEY_TABLE(struct {
		uint64_t key; /* an entry point */
		const struct prototype *prototype;
	}) prototypes;
};

static inline struct node node_at(const struct btf *btf, uint32_t id)
{
	return (struct node){ btf, btf__type_by_id(btf, id) ?: btf__type_by_id(btf, 0) };
}

/* What a pointer, qualifier, typedef, variable or function refers to, or a prototype returns. */
static inline struct node node_target(struct node node)
{
	return node_at(node.btf, node.raw->type);
}

static inline const char *node_string(struct node node, uint32_t offset)
{
	return btf__name_by_offset(node.btf, offset) ?: "";
}

static inline const char *node_name(struct node node)
{
	return node_string(node, node.raw->name_off);
}

static inline struct type_node as_type_node(struct node node)
{
	return (struct type_node){ node.raw, node.btf };
}

/* btf_source.c. Brings the indexes up to date, and returns `self`. */
struct btf_source *btf_source_indexed(void *self);
/*
 * These go through the entries of `index` with that name. A module's own hide the
 * kernel's, which count only for a symbol that `is_global`.
 */
const struct name_link *btf_first_named(const struct btf_source *source,
					const struct name_index *index, const char *name,
					bool is_global);
const struct name_link *btf_next_named(const struct btf_source *source,
				       const struct name_index *index,
				       const struct name_link *link);

#define each_definition(link, source, index, name, is_global)                                      \
	for (const struct name_link *link = btf_first_named(source, index, name, is_global); link; \
	     link = btf_next_named(source, index, link))

/* btf_types.c, btf_members.c */
extern const struct type_reader_ops btf_type_ops;
/* Past qualifiers and tags, and past typedefs too if `with_typedefs`. */
struct node node_peeled(struct node type, bool with_typedefs);
/* Never NULL. */
struct type *node_type(struct btf_source *source, struct node type);
/* False if they make no sense. */
bool node_read_members(struct btf_source *source, struct node aggregate, struct type *type);
/* A new one each time; NULL if the node is no prototype. */
struct prototype *node_prototype(struct btf_source *source, struct node signature);

/* btf_functions.c, btf_variables.c: their parts of btf_source_indexed() */
void btf_index_function_symbols(struct btf_source *source);
void btf_index_per_cpu(struct btf_source *source, struct node section);
void btf_index_variable_symbols(struct btf_source *source);

/* Rows of struct debug_source_ops. */
bool btf_source_function_entry(void *self, uint64_t address, uint64_t *entry);
void btf_source_read_function(void *self, uint64_t address, struct function_info *function);
const struct prototype *btf_source_prototype_at(void *self, uint64_t entry);
const struct prototype *btf_source_prototype_named(void *self, const char *symbol);
struct static_variable btf_source_global_at(void *self, uint64_t address);
struct static_variable btf_source_thread_local_at(void *self, uint64_t offset);
struct static_variable btf_source_per_cpu_at(void *self, uint64_t address);
struct type *btf_source_global_named(void *self, const char *symbol);
