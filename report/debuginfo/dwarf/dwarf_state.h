/* dwarf_state: what the parts of dwarf_source share. Private to this folder. */
#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "common/base/buffer.h"
#include "common/base/radix_sort.h"
#include "report/debuginfo/dwarf/dwarf_package.h"
#include "report/debuginfo/dwarf/dwarf_source.h"
#include "report/debuginfo/dwarf/line_table.h"
#include "report/debuginfo/dwarf/outline.h"
#include "report/debuginfo/dwarf/unpacked_dwarf.h"
#include "report/debuginfo/languages/language.h"
#include "report/debuginfo/source/name_index.h"
#include "report/debuginfo/source/type_reader.h"

typedef VECTOR(Dwarf_Die) die_vector;

struct unit {
	Dwarf_CU *key;
	Dwarf_Die root;
	Dwarf_Die lines; /* the root that has the line table: the skeleton, for split DWARF */
	line_row_vector rows;
	bool rows_are_read;
	line_file_vector files;
	const char *folder;	       /* set with `files` */
	uint8_t kind;		       /* DW_UT_compile and so on */
	conversion_vector conversions; /* empty until they are asked for */
	die_vector outer_aggregates;   /* the same; with those of the units that it imports */
	/* These are NULL until they are needed. */
	struct unit_index *index;
	struct directory *directory;
};

/* Those of the debug file, a .dwo file, or the file that dwz shares. */
struct dwarf_sections {
	Dwarf *key;
	struct cursor dies;
	struct cursor type_dies;
	struct cursor abbreviations;
	struct cursor lines;
	struct line_strings line_strings;
};

/* Something that covers a range of addresses. */
struct located_die {
	uint64_t start;
	uint64_t end; /* 0 for a variable, whose type tells */
	Dwarf_Die die;
};

struct located_dies {
	struct located_die *at;
	size_t count;
	size_t capacity;
	size_t sorted_count;
};

/* A namespace or a class. */
struct scope {
	struct scope *parent;
	Dwarf_Die die;
	const char *name; /* with the arguments of a template; NULL until it is needed */
};

/* The first typedef of a struct, a union or an enum. */
struct type_alias {
	void *key;	  /* the address of that type's DIE */
	const char *name; /* NULL if there is none */
	bool adds;	  /* a qualifier or an alignment */
};

enum name_kind {
	NAME_OF_TYPE, /* a definition, without its namespaces */
	/* These two have a function's symbol, and that up to the first dot. */
	NAME_OF_PROTOTYPE, /* an external one, unless by name alone as gcc declares built-ins */
	NAME_OF_FUNCTION,  /* any other */
	NAME_OF_INSTANCE,  /* a function that has its symbol from another DIE: that one's address */
	NAME_OF_UNPLACED,  /* a variable outside functions, which is defined with no location */
	NAME_OF_VARIABLE,  /* an external symbol */
	NAME_KINDS,
};

struct statics {
	struct located_dies globals;
	struct located_dies thread_locals;
	die_vector constants; /* tables that have a value in place of an address */
};

/* For finding the functions that share their code. Filled when first needed. */
struct folding {
	bool symbols_are_read;
	bool is_by_gold;
	struct symbol_table symbols;   /* every alias */
	keyed_index_vector by_code;    /* those, by their starts and by where they jump at once */
	struct located_dies sequences; /* of all line tables, with their units; only from mold */
};

/* All types of the Go units. Filled when first needed. */
struct go_types {
	bool is_indexed;
	VECTOR(Dwarf_Die) dies;
	struct name_index names; /* they lead to `dies` */
	KEY_TABLE(struct {
		uint64_t key; /* the address of a descriptor */
		Dwarf_Die die;
	}) descriptors;
};

struct dwarf_source {
	struct debug_info base;
	struct binary *binary;
	string_vector *problems; /* only while it is being opened */
	struct unpacked_dwarf unpacked;
	Dwarf *dwarf;
	struct elf_file *shared_file; /* what dwz moved out of several debug files */
	struct unpacked_dwarf shared_unpacked;
	Dwarf *shared_dwarf;
	struct arena arena;
	struct type_reader types;

	KEY_TABLE(struct unit) units;
	size_t listed_units; /* the rest are type units of .dwo files, which are only referred to */
	size_t units_with_typedefs; /* the first so many have had theirs read */
	struct located_dies unit_ranges;
	KEY_TABLE(struct dwarf_sections) sections;
	struct outline outline;
	struct located_dies functions; /* of the units that have been asked about */
	KEY_TABLE(struct type_alias) aliases;
	KEY_TABLE(struct {
		void *key; /* a DIE */
		const char *name;
	}) qualified_names;
	KEY_TABLE(struct {
		struct {
			const void *unit; /* its root DIE */
			uint64_t base;	  /* the identity of that type */
			uint64_t kind;
		} key;
		type_vector types;
	}) extensions;
	struct directory *directory; /* of all units; NULL until it is needed */
	bool thread_locals_are_sifted;
	struct folding folding;
	struct go_types go;

	KEY_TABLE(struct {
		uint64_t key; /* an entry point */
		const struct prototype *prototype;
	}) definitions;
	KEY_TABLE(struct {
		void *key; /* a function's DIE */
		struct inline_table *table;
	}) inline_tables;
	KEY_TABLE(struct {
		uint64_t key; /* where several functions of one unit start */
		Dwarf_Die die;
	}) kept_functions;
};

#define each_child(child, parent)                                                                  \
	for (Dwarf_Die child, *child##_more = dwarf_child(parent, &child) ? NULL : &child;         \
	     child##_more; child##_more = dwarf_siblingof(&child, &child) ? NULL : &child)

static inline struct type_node die_as_node(const Dwarf_Die *die)
{
	return (struct type_node){ die->addr, die->cu };
}

static inline Dwarf_Die node_as_die(struct type_node node)
{
	return (Dwarf_Die){ .addr = (void *)node.entry, .cu = (Dwarf_CU *)node.unit };
}

static inline Dwarf_Die die_in(Dwarf_CU *unit, const void *start)
{
	return node_as_die((struct type_node){ start, unit });
}

/* Its form is 0 if the DIE lacks it. */
static inline Dwarf_Attribute outline_attribute(Dwarf_CU *unit, const struct outline_die *die,
						enum outline_value value)
{
	return (Dwarf_Attribute){ .form = die->forms[value],
				  .valp = (unsigned char *)die->values[value],
				  .cu = unit };
}

#define note_problem(info, ...) vector_push((info)->problems, must_format(__VA_ARGS__))

/* dwarf_source.c. NULL, with a problem noted, if it can't be read. */
Dwarf *dwarf_source_begin(struct dwarf_source *info, const struct elf_file *file,
			  enum unpacking_need need, struct unpacked_dwarf *unpacked);
/* Must come before any location list is read. */
void dwarf_source_need_locations(struct dwarf_source *info);

/* attributes.c. All but die_own_*() look through abstract origins and specifications. */
Dwarf_Attribute *die_attribute(Dwarf_Die *die, unsigned attribute, Dwarf_Attribute *ret);
const char *die_name(Dwarf_Die *die);
bool die_follow_reference(Dwarf_Attribute *reference, Dwarf_Die *ret);
bool die_follow(Dwarf_Die *die, unsigned attribute, Dwarf_Die *ret);
/*
 * Its abstract origin, or itself. A copy of a function lists only the parameters that it kept, in
 * any order; and with LTO, it is in another unit than the types of its source.
 */
Dwarf_Die die_original(Dwarf_Die *die);
/* What its DW_AT_type refers to. The node for void has no entry. */
struct type_node die_type_node(Dwarf_Die *owner);
uint64_t die_number(Dwarf_Die *die, unsigned attribute, uint64_t otherwise);
uint64_t die_own_number(Dwarf_Die *die, unsigned attribute, uint64_t otherwise);
bool die_flag(Dwarf_Die *die, unsigned attribute);
bool die_own_flag(Dwarf_Die *die, unsigned attribute);
/* The name that the linker knows it by, or NULL. */
const char *die_symbol(Dwarf_Die *die);
const struct language *die_language(Dwarf_Die *die);
bool tag_is_aggregate(int tag);
void die_ranges(Dwarf_Die *die, range_vector *ranges);

/* units.c */
void units_list(struct dwarf_source *info, const struct elf_file *file,
		struct dwarf_package *package);
void units_free(struct dwarf_source *info);
/* These three give pointers that last until another unit is first seen. */
struct unit *units_get(struct dwarf_source *info, Dwarf_CU *key);
/* NULL if no unit has code there. */
struct unit *units_find(struct dwarf_source *info, uint64_t address);
const struct dwarf_sections *sections_of(struct dwarf_source *info, Dwarf_Die *die);
struct unit_bytes unit_bytes_of(struct dwarf_source *info, struct unit *unit);

/* located_dies.c */
/* The index of the last that starts at or before `address`, or NO_ID. */
uint32_t located_dies_find(struct located_dies *dies, uint64_t address);
/* That one, or NULL if it has ended by then. */
const struct located_die *located_dies_covering(struct located_dies *dies, uint64_t address);

/* unit_index.c */
void unit_index_destroy(struct unit_index *index);
/* Adds the unit's to `functions`, once. */
void index_read_functions(struct dwarf_source *info, Dwarf_CU *unit);
/* Appends those whose code the linker dropped or folded. */
void index_list_dropped(struct dwarf_source *info, Dwarf_CU *unit, die_vector *functions);
bool index_find_function(struct dwarf_source *info, uint64_t address, Dwarf_Die *ret);
/* Appends the definitions that have no code of their own, once. */
void index_take_inline_functions(struct dwarf_source *info, Dwarf_CU *unit, die_vector *functions);
/* Of a type, or of a function with no mangled name. NULL if it is at the top level. */
struct scope *index_scope_of(struct dwarf_source *info, Dwarf_Die *die);
struct type_alias index_alias_of(struct dwarf_source *info, Dwarf_Die *type);
struct statics *index_statics(struct dwarf_source *info, Dwarf_CU *unit);
/* Appends the definitions of structs, classes and unions. */
void index_list_aggregates(struct dwarf_source *info, Dwarf_CU *unit, die_vector *aggregates);

/* directory.c */
void directory_destroy(struct directory *directory);
/* Walks all units first. Appends the DIEs, the last in the file first. */
void directory_find(struct dwarf_source *info, enum name_kind kind, const void *name, size_t length,
		    die_vector *dies);
void directory_find_in_unit(struct dwarf_source *info, struct unit *unit, enum name_kind kind,
			    const char *name, die_vector *dies);
/* Walks all units first. */
struct statics *directory_statics(struct dwarf_source *info);

/* statics.c */
void statics_add(struct statics *statics, Dwarf_CU *unit, struct form_sizes sizes,
		 const struct outline_die *variable);
void statics_move(struct statics *to, struct statics *from);
void statics_free(struct statics *statics);

/* lines.c */
struct cursor line_table_of(struct dwarf_source *info, struct unit *unit);
/* How many lines below its declaration the nearest line of that code is; or UINT32_MAX. */
uint32_t lines_distance(struct dwarf_source *info, const struct located_die *function);
/* The file that an attribute such as DW_AT_decl_file names, or NULL. */
const char *die_file_named(struct dwarf_source *info, Dwarf_Die *die, unsigned attribute);

/* shared_file.c. False, with a problem noted, if the file that dwz names can't be used. */
bool shared_file_attach(struct dwarf_source *info, const struct elf_file *file,
			struct debuginfod *servers);

/* folding.c */
/* Whether its code also serves a function whose variables have other types. */
bool function_is_folded(struct dwarf_source *info, Dwarf_Die *function, uint64_t entry);

/* go_runtime.c */
/* Gives the members that are erased pointers their real types, and adds an undeclared tail. */
void go_restore_pointers(struct dwarf_source *info, Dwarf_Die *aggregate, struct type *type);
/* Adds all but the arguments that have locations. */
void go_complete_prototype(struct dwarf_source *info, Dwarf_Die *function, const char *symbol,
			   struct prototype *prototype);

/* template_names.c. As in "<int, 4>", if its name lacks them; else "". */
const char *template_arguments(struct dwarf_source *info, Dwarf_Die *type);

/* type_names.c */
/* With its namespaces, but without "struct". */
const char *type_qualified_name(struct dwarf_source *info, Dwarf_Die *type);
/* Its mangled name. g++ gives none for internal linkage, and then this adds the namespaces. */
const char *function_symbol(struct dwarf_source *info, Dwarf_Die *function);
/* As in struct member. `spelling` is that of its type. */
const char *member_declaration(struct dwarf_source *info, Dwarf_Die *member, const char *spelling);
/* Rows of struct type_reader_ops. */
struct type_syntax type_syntax_of(void *self, struct type_node node);
void type_list_parameters(void *self, struct type_node node, struct parameter_list *list);
/* The number of elements, or 0. */
uint64_t subrange_count(Dwarf_Die *subrange);

/* types.c, members.c. Neither gives NULL. */
extern const struct type_reader_ops dwarf_type_ops;
struct type *type_from_die(struct dwarf_source *info, Dwarf_Die *die);
/* The type of a variable, a member or a function's result. */
struct type *type_of(struct dwarf_source *info, Dwarf_Die *owner);
void members_read(struct dwarf_source *info, Dwarf_Die *aggregate, struct type *type);

void members_read_virtual(struct dwarf_source *info, Dwarf_Die *class, struct type *type);

/* aggregate_source.c. `members` is the number that members_read() kept. */
enum type_source aggregate_source(struct dwarf_source *info, Dwarf_Die *aggregate, size_t members);

/* locations.c */
struct location_reading {
	const struct arch *arch;
	struct function_info *function;
	struct placement frame_base; /* `type` is unused */
	bool has_frame_base;
};

void locations_read_frame_base(Dwarf_Die *function, struct location_reading *reading);
/* `scope` is where a variable with only one location has it. */
void locations_read(struct location_reading *reading, Dwarf_Die *variable, struct placement common,
		    const range_vector *scope);
/* The same for one address, which spares libdw from parsing and keeping the rest of a list. */
void locations_read_at(struct location_reading *reading, Dwarf_Die *variable,
		       struct placement common, uint64_t address);
/* For a variable that is in one place for good. */
bool location_static(Dwarf_Attribute *location, struct form_sizes sizes, uint64_t *address,
		     bool *is_thread_local);

/* prototypes.c */
/* By the calling convention alone, for a function or a function type. */
const struct prototype *prototype_by_convention(struct dwarf_source *info, Dwarf_Die *function);

/* Rows of struct debug_source_ops. */
bool dwarf_source_function_entry(void *self, uint64_t address, uint64_t *entry);
void dwarf_source_read_function(void *self, uint64_t address, struct function_info *function);
const struct prototype *dwarf_source_prototype_at(void *self, uint64_t entry);
const struct prototype *dwarf_source_prototype_named(void *self, const char *symbol);
const struct prototype *dwarf_source_prototype_declared(void *self, uint64_t caller,
							const char *symbol);
struct static_variable dwarf_source_global_used(void *self, uint64_t user, uint64_t address);
struct static_variable dwarf_source_global_at(void *self, uint64_t address);
struct static_variable dwarf_source_thread_local_at(void *self, uint64_t offset);
struct type *dwarf_source_global_named(void *self, const char *symbol);
void dwarf_source_list_aggregates(void *self, type_vector *types);
void dwarf_source_list_conversions(void *self, uint64_t address, conversion_vector *conversions);
void dwarf_source_list_derived(void *self, uint64_t address, const struct type *base,
			       type_vector *types);
void dwarf_source_list_extensions(void *self, uint64_t address, const struct type *base,
				  enum extension kind, type_vector *types);
void dwarf_source_list_names(void *self, const struct name_query *query);
struct type *dwarf_source_runtime_type(void *self, uint64_t address);
const char *dwarf_source_shared_name(void *self, uint64_t entry);
struct source_line dwarf_source_line_at(void *self, uint64_t address);
void dwarf_source_trace_file(void *self, uint64_t address, struct source_trace *trace);
void dwarf_source_inlined_at(void *self, uint64_t address, inlined_call_vector *calls);
