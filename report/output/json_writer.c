#include "report/output/json_writer.h"

#include <string.h>

#include "common/base/alloc.h"

static void destroy_items(json_object *array __attribute__((unused)), void *context)
{
	struct json_items *items = context;

	if (items->destroy_subject)
		items->destroy_subject(items->subject);
	free(items);
}

json_object *json_lazy_array(struct json_items items)
{
	json_object *array = json_object_new_array_ext(1);

	json_object_set_userdata(array, must_copy(&items, sizeof(items)), destroy_items);
	return array;
}

static const struct json_items *items_of(json_object *value)
{
	return json_object_is_type(value, json_type_array) ? json_object_get_userdata(value) : NULL;
}

static bool holds_lazy_array(json_object *value)
{
	json_object_iter member;

	if (!json_object_is_type(value, json_type_object))
		return items_of(value);
	json_object_object_foreachC(value, member) if (holds_lazy_array(member.val)) return true;
	return false;
}

/* The characters of markup occur only in JSON's strings, where an escape means the same. */
static void write_whole(const struct json_writer *writer, json_object *value)
{
	const char *text = json_object_to_json_string_ext(
		value, JSON_C_TO_STRING_NOSLASHESCAPE | (writer->is_in_page ? JSON_FOR_PAGE : 0));

	while (*text) {
		size_t plain = strcspn(text, writer->is_in_page ? "<>&" : "");

		fwrite(text, 1, plain, writer->out);
		text += plain;
		if (*text)
			fprintf(writer->out, "\\u%04x", *text++);
	}
}

static void write_value(const struct json_writer *writer, json_object *value)
{
	const struct json_items *items = items_of(value);
	struct json_writer inner = { writer->out, writer->is_in_page, false };

	if (items) {
		fputc('[', writer->out);
		for (size_t i = 0; i < items->count; i++) {
			json_object *item = json_object_new_object();

			items->put(items, i, item);
			fputs(i ? "," : "", writer->out);
			write_value(writer, item);
			json_object_put(item);
		}
		fputc(']', writer->out);
	} else if (holds_lazy_array(value)) {
		json_write_members(&inner, json_object_get(value));
		json_write_end(&inner);
	} else {
		write_whole(writer, value);
	}
}

/* The names are the program's own, and need no escapes. */
void json_write_members(struct json_writer *writer, json_object *object)
{
	json_object_iter member;

	json_object_object_foreachC(object, member)
	{
		fprintf(writer->out, "%c\"%s\":", writer->has_members ? ',' : '{', member.key);
		writer->has_members = true;
		write_value(writer, member.val);
	}
	json_object_put(object);
}

void json_write_end(struct json_writer *writer)
{
	fputs(writer->has_members ? "}" : "{}", writer->out);
}
