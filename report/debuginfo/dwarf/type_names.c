/* Spells the names of types. */
#include <inttypes.h>

#include "common/base/buffer.h"
#include "common/base/text.h"
#include "report/debuginfo/dwarf/dwarf_state.h"

enum {
	LONGEST_SPELLING = 4096
};

static void append_scope(byte_buffer *name, const struct scope *scope)
{
	if (!scope)
		return;
	append_scope(name, scope->parent);
	buffer_printf(name, "%s::", scope->name);
}

const char *type_qualified_name(struct dwarf_source *info, Dwarf_Die *type)
{
	Dwarf_Die declaration;
	/* A class that is defined outside its scope points back to where it was declared. */
	struct type_context context = index_type_context(
		info, die_follow(type, DW_AT_specification, &declaration) ? &declaration : type);
	const char *own = dwarf_diename(type) ?: context.typedef_name;
	AUTO_VECTOR byte_buffer name = { 0 };

	if (own) {
		append_scope(&name, context.scope);
		buffer_printf(&name, "%s", own);
	} else {
		buffer_printf(&name, "(anonymous at %s:%" PRIu64 ")",
			      text_base_name(units_file_named(info, type, DW_AT_decl_file) ?: "?"),
			      die_number(type, DW_AT_decl_line, 0));
	}
	return string_table_intern(&info->strings, buffer_string(&name));
}

const char *function_symbol(struct dwarf_source *info, Dwarf_Die *function)
{
	const char *symbol = die_symbol(function);
	Dwarf_Die declaration = *function;

	if (!symbol || symbol != dwarf_diename(function))
		return symbol;
	/* An instance leads to its abstract origin, and that to the declaration. */
	die_follow(&declaration, DW_AT_abstract_origin, &declaration);
	die_follow(&declaration, DW_AT_specification, &declaration);
	return index_type_context(info, &declaration).scope
		       ? type_qualified_name(info, &declaration)
		       : symbol;
}

static bool has_variants(Dwarf_Die *type)
{
	each_child(child, type)
		if (dwarf_tag(&child) == DW_TAG_variant_part)
			return true;
	return false;
}

static void spell_tagged(struct dwarf_source *info, Dwarf_Die *type, byte_buffer *out)
{
	int tag = dwarf_tag(type);
	const char *keyword = tag == DW_TAG_union_type	 ? "union "
			      : tag == DW_TAG_class_type ? "class "
							 : "struct ";

	if (tag == DW_TAG_enumeration_type || (die_is_rust(type) && has_variants(type)))
		keyword = "enum ";
	if (!dwarf_diename(type) && index_type_context(info, type).typedef_name)
		keyword = "";
	buffer_printf(out, "%s%s", keyword, type_qualified_name(info, type));
}

uint64_t subrange_count(Dwarf_Die *subrange)
{
	return die_number(subrange, DW_AT_count,
			  die_number(subrange, DW_AT_upper_bound, UINT64_MAX) + 1);
}

void array_append_bounds(Dwarf_Die *array, byte_buffer *out)
{
	each_child(dimension, array) {
		if (dwarf_tag(&dimension) != DW_TAG_subrange_type)
			continue;
		uint64_t count = subrange_count(&dimension);

		bool has_bound = count || dwarf_hasattr(&dimension, DW_AT_count) ||
				 dwarf_hasattr(&dimension, DW_AT_upper_bound);

		buffer_printf(out, has_bound ? "[%" PRIu64 "]" : "[]", count);
	}
}

static void spell_array(struct dwarf_source *info, Dwarf_Die *array, byte_buffer *out)
{
	buffer_printf(out, "%s", type_spelling_of(info, array));
	array_append_bounds(array, out);
}

static void spell_qualified(struct dwarf_source *info, Dwarf_Die *type, const char *qualifier,
			    byte_buffer *out)
{
	const char *inner = type_spelling_of(info, type);

	if (text_ends_with(inner, "*"))
		buffer_printf(out, "%s %s", inner, qualifier);
	else if (text_starts_with(inner, qualifier))
		buffer_printf(out, "%s", inner);
	else
		buffer_printf(out, "%s %s", qualifier, inner);
}

static void spell(struct dwarf_source *info, Dwarf_Die *type, byte_buffer *out)
{
	int tag = dwarf_tag(type);
	Dwarf_Die full;

	if (die_follow(type, DW_AT_signature, &full))
		buffer_printf(out, "%s", type_spelling(info, &full));
	else if (tag_is_aggregate(tag) || tag == DW_TAG_enumeration_type)
		spell_tagged(info, type, out);
	else if (tag == DW_TAG_typedef && dwarf_diename(type))
		buffer_printf(out, "%s", type_qualified_name(info, type));
	else if (dwarf_diename(type))
		buffer_printf(out, "%s", dwarf_diename(type));
	else if (tag == DW_TAG_array_type)
		spell_array(info, type, out);
	else if (tag == DW_TAG_const_type || tag == DW_TAG_volatile_type ||
		 tag == DW_TAG_atomic_type)
		spell_qualified(info, type,
				tag == DW_TAG_const_type    ? "const"
				: tag == DW_TAG_atomic_type ? "_Atomic"
							    : "volatile",
				out);
	else if (tag == DW_TAG_ptr_to_member_type && die_follow(type, DW_AT_containing_type, &full))
		buffer_printf(out, "%s %s::*", type_spelling_of(info, type),
			      type_qualified_name(info, &full));
	else if (tag == DW_TAG_pointer_type)
		buffer_printf(out, "%s*", type_spelling_of(info, type));
	else if (tag == DW_TAG_reference_type || tag == DW_TAG_rvalue_reference_type)
		buffer_printf(out, "%s&", type_spelling_of(info, type));
	else
		buffer_printf(out, "%s%s", type_spelling_of(info, type),
			      tag == DW_TAG_subroutine_type ? "()" : "");
}

const char *type_spelling(struct dwarf_source *info, Dwarf_Die *type)
{
	bool added;
	const struct die_memo *memo = key_table_add(&info->spellings, &added, type->addr);
	AUTO_VECTOR byte_buffer text = { 0 };

	/* A memo with no value is a type that contains itself. */
	if (!added || info->type_depth > MAX_DIE_DEPTH)
		return memo->value ?: "?";
	info->type_depth++;
	spell(info, type, &text);
	info->type_depth--;
	text.count = MIN(text.count, LONGEST_SPELLING);
	const char *spelling = string_table_intern(&info->strings, buffer_string(&text));

	key_table_get(&info->spellings, type->addr)->value = (void *)spelling;
	return spelling;
}

const char *type_spelling_of(struct dwarf_source *info, Dwarf_Die *owner)
{
	Dwarf_Die type;

	return die_follow(owner, DW_AT_type, &type) ? type_spelling(info, &type) : "void";
}
