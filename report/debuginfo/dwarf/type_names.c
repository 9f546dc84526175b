/* Names types and functions, and tells type_reader how each type is written. */
#include <inttypes.h>

#include "common/base/buffer.h"
#include "common/base/text.h"
#include "report/debuginfo/dwarf/dwarf_state.h"

enum {
	DEEPEST = 16
};

static void append_scope(struct dwarf_source *info, byte_buffer *name, struct scope *scope)
{
	if (!scope)
		return;
	append_scope(info, name, scope->parent);
	if (!scope->name)
		scope->name = type_reader_format(
			&info->types, "%s%s::", die_name(&scope->die) ?: "(anonymous namespace)",
			template_arguments(info, &scope->die));
	buffer_append(name, scope->name, strlen(scope->name));
}

static const char *qualify(struct dwarf_source *info, Dwarf_Die *type)
{
	Dwarf_Die declaration;
	/* A class that is defined outside its scope points back to where it was declared. */
	Dwarf_Die *declared =
		die_follow(type, DW_AT_specification, &declaration) ? &declaration : type;
	const char *own = die_name(type) ?: index_alias_of(info, declared).name;
	AUTO_VECTOR byte_buffer name = { 0 };

	if (own) {
		append_scope(info, &name, index_scope_of(info, declared));
		buffer_printf(&name, "%s%s", own, template_arguments(info, type));
	} else {
		buffer_printf(&name, "(anonymous at %s:%" PRIu64 ")",
			      text_base_name(die_file_named(info, type, DW_AT_decl_file) ?: "?"),
			      die_number(type, DW_AT_decl_line, 0));
	}
	return string_table_intern(&info->types.strings, buffer_string(&name));
}

const char *type_qualified_name(struct dwarf_source *info, Dwarf_Die *type)
{
	__auto_type known = key_table_find(&info->qualified_names, type->addr);

	if (known)
		return known->name;
	const char *name = qualify(info, type);

	return key_table_get(&info->qualified_names, type->addr)->name = name;
}

const char *function_symbol(struct dwarf_source *info, Dwarf_Die *function)
{
	const char *symbol = die_symbol(function);
	Dwarf_Die declaration = *function;

	if (!symbol || symbol != die_name(function))
		return symbol;
	/* An instance leads to its abstract origin, and that to the declaration. */
	die_follow(&declaration, DW_AT_abstract_origin, &declaration);
	die_follow(&declaration, DW_AT_specification, &declaration);
	return index_scope_of(info, &declaration) ? type_qualified_name(info, &declaration)
						  : symbol;
}

static bool has_variants(Dwarf_Die *type)
{
	each_child(child, type)
		if (dwarf_tag(&child) == DW_TAG_variant_part)
			return true;
	return false;
}

/* With a space behind it. A type that only a typedef names has none. */
static const char *keyword_of(struct dwarf_source *info, Dwarf_Die *type)
{
	int tag = dwarf_tag(type);

	if (!die_name(type) && index_alias_of(info, type).name)
		return "";
	if (tag == DW_TAG_enumeration_type)
		return "enum ";
	if (die_language(type)->variant_keyword && has_variants(type))
		return die_language(type)->variant_keyword;
	if (tag == DW_TAG_union_type)
		return "union ";
	return tag == DW_TAG_class_type ? "class " : "struct ";
}

/* As std::decay<T>::type, whose name says nothing. The units that dwz makes have no language. */
static bool is_trait_result(Dwarf_Die *type)
{
	return dwarf_tag(type) == DW_TAG_typedef && !strcmp(die_name(type) ?: "", "type") &&
	       die_language(type) != &language_c;
}

/* NULL for a type that has no name of its own, as is usual for a pointer. */
static const char *name_of(struct dwarf_source *info, Dwarf_Die *type)
{
	int tag = dwarf_tag(type);
	Dwarf_Die full;

	if (die_follow(type, DW_AT_signature, &full))
		return type_reader_spell(&info->types, die_as_node(&full));
	if (tag_is_aggregate(tag) || tag == DW_TAG_enumeration_type)
		return type_reader_format(&info->types, "%s%s", keyword_of(info, type),
					  type_qualified_name(info, type));
	if (tag == DW_TAG_typedef && die_name(type))
		return type_qualified_name(info, type);
	return die_name(type);
}

uint64_t subrange_count(Dwarf_Die *subrange)
{
	return die_number(subrange, DW_AT_count,
			  die_number(subrange, DW_AT_upper_bound, UINT64_MAX) + 1);
}

/* As in "[2][]". */
static const char *bounds_of(struct dwarf_source *info, Dwarf_Die *array)
{
	AUTO_VECTOR byte_buffer bounds = { 0 };

	each_child(dimension, array) {
		if (dwarf_tag(&dimension) != DW_TAG_subrange_type)
			continue;
		uint64_t count = subrange_count(&dimension);
		bool has_bound = count || dwarf_hasattr(&dimension, DW_AT_count) ||
				 dwarf_hasattr(&dimension, DW_AT_upper_bound);

		buffer_printf(&bounds, has_bound ? "[%" PRIu64 "]" : "[]", count);
	}
	return string_table_intern(&info->types.strings, buffer_string(&bounds));
}

/* NULL for any other tag. */
static const char *qualifier_of(int tag)
{
	switch (tag) {
	case DW_TAG_const_type:
		return "const";
	case DW_TAG_volatile_type:
		return "volatile";
	case DW_TAG_restrict_type:
		return "__restrict";
	case DW_TAG_atomic_type:
		return "_Atomic";
	default:
		return NULL;
	}
}

/* gcc repeats an element's qualifier on its array. */
static bool is_repeated(Dwarf_Die *qualifier)
{
	Dwarf_Die type;

	if (!die_follow(qualifier, DW_AT_type, &type) || dwarf_tag(&type) != DW_TAG_array_type)
		return false;
	for (int depth = 0; depth < DEEPEST && dwarf_tag(&type) == DW_TAG_array_type; depth++)
		die_follow(&type, DW_AT_type, &type);
	return qualifier_of(dwarf_tag(&type));
}

struct type_syntax type_syntax_of(void *self, struct type_node node)
{
	if (!node.entry)
		return (struct type_syntax){ .name = "void" };
	struct dwarf_source *info = self;
	Dwarf_Die type = node_as_die(node), class;
	struct type_syntax syntax = { .mark = "", .name = name_of(info, &type) };
	int tag = dwarf_tag(&type);

	if (is_trait_result(&type)) {
		syntax = (struct type_syntax){ .kind = SYNTAX_QUALIFIER, .mark = "" };
	} else if (tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
		   tag == DW_TAG_rvalue_reference_type) {
		syntax.kind = SYNTAX_POINTER;
		syntax.mark = tag == DW_TAG_pointer_type ? "*" : "&";
		syntax.declared_mark = tag == DW_TAG_rvalue_reference_type ? "&&" : NULL;
	} else if (tag == DW_TAG_ptr_to_member_type &&
		   die_follow(&type, DW_AT_containing_type, &class)) {
		syntax.kind = SYNTAX_POINTER;
		syntax.mark = type_reader_format(&info->types, " %s::*",
						 type_qualified_name(info, &class));
		syntax.declared_mark = syntax.mark + 1;
	} else if (qualifier_of(tag)) {
		syntax.kind = SYNTAX_QUALIFIER;
		syntax.mark = tag == DW_TAG_restrict_type ? "" : qualifier_of(tag);
		syntax.declared_mark = is_repeated(&type) ? "" : qualifier_of(tag);
	} else if (tag == DW_TAG_array_type) {
		syntax.kind = SYNTAX_ARRAY;
		syntax.mark = bounds_of(info, &type);
	} else if (tag == DW_TAG_subroutine_type) {
		syntax.kind = SYNTAX_FUNCTION;
		syntax.mark = "()";
	}
	syntax.target = die_type_node(&type);
	return syntax;
}

void type_list_parameters(void *self, struct type_node node, struct parameter_list *list)
{
	Dwarf_Die function = node_as_die(node);

	(void)self;
	list->is_prototyped = die_own_flag(&function, DW_AT_prototyped);
	each_child(child, &function) {
		if (dwarf_tag(&child) != DW_TAG_formal_parameter)
			list->is_variadic = true;
		else if (!die_own_flag(&child, DW_AT_artificial))
			vector_push(&list->types, die_type_node(&child));
	}
}

/* As in char *const or char *restrict. A spelling may misplace the qualifier, or omit it. */
static bool has_qualified_pointer(Dwarf_Die *member)
{
	Dwarf_Die type = *member;
	bool is_qualified = false;

	for (int depth = 0; depth < DEEPEST && die_follow(&type, DW_AT_type, &type); depth++) {
		int tag = dwarf_tag(&type);

		if (tag == DW_TAG_restrict_type || (is_qualified && tag == DW_TAG_pointer_type))
			return true;
		is_qualified |= qualifier_of(tag) != NULL;
		if (!qualifier_of(tag) && tag != DW_TAG_pointer_type && tag != DW_TAG_array_type)
			break;
	}
	return false;
}

const char *member_declaration(struct dwarf_source *info, Dwarf_Die *member, const char *spelling)
{
	if (spelling_needs_declarator(spelling) ||
	    (strchr(spelling, '*') && has_qualified_pointer(member)))
		return type_reader_declare(&info->types, die_type_node(member),
					   die_name(member) ?: "");
	return "";
}
