/* Builds types from their DIEs. */
#include <xxhash.h>

#include "common/base/text.h"
#include "report/debuginfo/dwarf/dwarf_state.h"

enum {
	MOST_DEFINITIONS_COMPARED = 8
};

static unsigned traits_of(struct dwarf_source *info, Dwarf_Die *die)
{
	return language_type_traits(die_language(die), type_qualified_name(info, die));
}

static struct type *read_scalar(struct dwarf_source *info, Dwarf_Die *die)
{
	uint64_t encoding = die_number(die, DW_AT_encoding, 0),
		 size = die_number(die, DW_AT_byte_size, 0);
	bool is_float = encoding == DW_ATE_float || encoding == DW_ATE_complex_float;

	if (dwarf_tag(die) == DW_TAG_enumeration_type && !size)
		size = type_of(info, die)->size;
	struct type *type = type_reader_new(&info->types, die_as_node(die),
					    is_float ? TYPE_FLOAT : TYPE_INTEGER, size);

	type->is_byte = size == 1 && encoding != DW_ATE_boolean &&
			(dwarf_tag(die) == DW_TAG_base_type || traits_of(info, die) & TRAIT_BYTE);
	return type_finish(type, 0);
}

/* Several dimensions become one: only the innermost element matters here. */
static struct type *read_array(struct dwarf_source *info, Dwarf_Die *die)
{
	struct type *element = type_of(info, die);
	uint64_t count = 1;

	each_child(dimension, die)
		if (dwarf_tag(&dimension) == DW_TAG_subrange_type &&
		    __builtin_mul_overflow(count, subrange_count(&dimension), &count))
			count = UINT64_MAX;
	struct type *type = type_reader_array(&info->types, die_as_node(die), element, count);

	if (die_own_flag(die, DW_AT_GNU_vector))
		type->declared_alignment = type->size;
	return type;
}

/* In C, and in an anonymous namespace, two types can have one name and the same members. */
static uint64_t declaration_salt(Dwarf_Die *die, const struct type *type)
{
	const char *name = type->name;

	if ((strstr(name, "::") || strchr(name, '<')) && !strstr(name, "(anonymous"))
		return 0;
	const char *file = text_base_name(type->declared_in ?: "");

	return XXH3_64bits_withSeed(file, strlen(file), die_number(die, DW_AT_decl_line, 0));
}

/* NULL unless the DIE is an instance of a template, for a type of known size. */
static struct type *sized_type_parameter(struct dwarf_source *info, Dwarf_Die *die)
{
	each_child(child, die) {
		if (dwarf_tag(&child) != DW_TAG_template_type_parameter)
			continue;
		struct type *type = type_of(info, &child);

		return type->kind != TYPE_OPAQUE && type->size ? type : NULL;
	}
	return NULL;
}

static struct type *read_aggregate(struct dwarf_source *info, Dwarf_Die *die)
{
	enum type_kind kind = dwarf_tag(die) == DW_TAG_union_type ? TYPE_UNION : TYPE_STRUCT;
	unsigned traits = traits_of(info, die);
	uint64_t size = die_number(die, DW_AT_byte_size, 0);
	struct type *type = traits & TRAIT_WRAPPER ? sized_type_parameter(info, die) : NULL;

	if (type && type->size == size)
		return type;
	type = type_reader_new(&info->types, die_as_node(die),
			       traits & TRAIT_OPAQUE ? TYPE_OPAQUE : kind, size);
	type->declared_in = die_file_named(info, die, DW_AT_decl_file);
	type->declared_alignment = die_number(die, DW_AT_alignment, 0);
	type->alias = index_alias_of(info, die).name;
	if (type->kind != TYPE_OPAQUE)
		members_read(info, die, type);
	go_restore_pointers(info, die, type);
	type->source = aggregate_source(info, die, type->member_count);
	type->is_sequence = traits & TRAIT_SEQUENCE;
	type->points_past_end = traits & TRAIT_PAST_END;
	if (type_is_aggregate(type))
		type_reader_defer(&info->types, die_as_node(die), type);
	return type_finish(type, declaration_salt(die, type));
}

/* The type that another unit defines, unless units disagree on what it is. */
static struct type *find_definition(struct dwarf_source *info, Dwarf_Die *declaration)
{
	const char *name = die_name(declaration),
		   *qualified = type_qualified_name(info, declaration);
	AUTO_VECTOR die_vector namesakes = { 0 };
	struct type *found = NULL;
	uint64_t found_line = 0;
	int compared = 0;

	if (name)
		directory_find(info, NAME_OF_TYPE, name, strlen(name), &namesakes);
	vector_each(die, &namesakes) {
		uint64_t line = die_number(die, DW_AT_decl_line, 0);

		/* A header's type comes again in every unit that includes it. */
		if (compared >= MOST_DEFINITIONS_COMPARED && line == found_line &&
		    die_number(die, DW_AT_byte_size, 0) == found->size)
			continue;
		if (type_qualified_name(info, die) != qualified)
			continue;
		struct type *type = type_from_die(info, die);

		if (found && !type_same(found, type))
			return NULL;
		found = type;
		found_line = line;
		compared++;
	}
	return found;
}

/* An offset; or for a method, its address and what to add to `this`. */
static struct type *read_pointer_to_member(struct dwarf_source *info, Dwarf_Die *die)
{
	bool is_method = type_of(info, die)->kind == TYPE_FUNCTION;
	struct type *word =
		type_finish(type_reader_new(&info->types, die_as_node(die), TYPE_INTEGER, 8), 0);

	return is_method ? type_reader_array(&info->types, die_as_node(die), word, 2) : word;
}

static struct type *build(void *self, struct type_node node)
{
	struct dwarf_source *info = self;
	Dwarf_Die die = node_as_die(node), full;

	if (!node.entry)
		return type_reader_opaque(&info->types, node);
	if (die_follow(&die, DW_AT_signature, &full))
		return type_from_die(info, &full);
	switch (dwarf_tag(&die)) {
	case DW_TAG_structure_type:
	case DW_TAG_class_type:
	case DW_TAG_union_type:
		if (die_own_flag(&die, DW_AT_declaration))
			return find_definition(info, &die)
				       ?: type_reader_opaque(&info->types, node);
		return read_aggregate(info, &die);
	case DW_TAG_typedef:
	case DW_TAG_const_type:
	case DW_TAG_volatile_type:
	case DW_TAG_restrict_type:
	case DW_TAG_atomic_type:
		return type_of(info, &die);
	case DW_TAG_pointer_type:
	case DW_TAG_reference_type:
	case DW_TAG_rvalue_reference_type:
		return type_reader_lazy(&info->types, node, TYPE_POINTER, 0);
	case DW_TAG_ptr_to_member_type:
		return read_pointer_to_member(info, &die);
	case DW_TAG_subroutine_type:
	case DW_TAG_subprogram:
		/* Go's has a size, and is a pointer to a closure. */
		if (dwarf_hasattr(&die, DW_AT_byte_size))
			return type_finish(type_reader_new(&info->types, node, TYPE_POINTER, 8), 0);
		return type_reader_lazy(&info->types, node, TYPE_FUNCTION, dwarf_dieoffset(&die));
	case DW_TAG_base_type:
	case DW_TAG_enumeration_type:
		return read_scalar(info, &die);
	case DW_TAG_array_type:
		return read_array(info, &die);
	default:
		return type_reader_opaque(&info->types, node);
	}
}

static void complete(void *self, struct type_node node, struct type *type)
{
	Dwarf_Die die = node_as_die(node);

	if (type->kind == TYPE_POINTER)
		type->pointee = type_of(self, &die);
	else if (type->kind == TYPE_FUNCTION)
		type->prototype = prototype_by_convention(self, &die);
	else if (traits_of(self, &die) & TRAIT_UNTYPED)
		type->pointee = sized_type_parameter(self, &die);
	else
		members_read_virtual(self, &die, type);
}

const struct type_reader_ops dwarf_type_ops = {
	.syntax = type_syntax_of,
	.list_parameters = type_list_parameters,
	.build = build,
	.complete = complete,
};

struct type *type_from_die(struct dwarf_source *info, Dwarf_Die *die)
{
	return type_reader_get(&info->types, die_as_node(die));
}

struct type *type_of(struct dwarf_source *info, Dwarf_Die *owner)
{
	return type_reader_get(&info->types, die_type_node(owner));
}

void dwarf_source_list_aggregates(void *self, type_vector *types)
{
	struct dwarf_source *info = self;
	AUTO_VECTOR die_vector dies = { 0 };
	KEY_SET(uint64_t) seen = { 0 };
	bool added;

	for (size_t i = 0; i < info->listed_units; i++)
		index_list_aggregates(info, info->units.at[i].key, &dies);
	vector_each(die, &dies) {
		const char *name = die_name(die) ?: index_alias_of(info, die).name;

		if (!name)
			continue;
		/* A header's type comes again in every unit that includes it. */
		key_table_add(&seen, &added,
			      XXH3_64bits_withSeed(name, strlen(name),
						   die_number(die, DW_AT_decl_line, 0) << 32 ^
							   die_number(die, DW_AT_byte_size, 0)));
		if (added)
			vector_push(types, type_from_die(info, die));
	}
	key_table_free(&seen);
}
