/*
 * json_writer: prints json-c's objects. A tree of those takes twenty times the memory of its text,
 * so a long array of objects can be lazy: each item is made as it is printed, and then freed.
 */
#pragma once

#include <json-c/json.h>
#include <stdio.h>

#include "common/base/macros.h"

/* Among the flags that json-c hands on to an object's own serializer. */
#define JSON_FOR_PAGE (1 << 24)

struct json_items {
	size_t count;
	void (*put)(const struct json_items *items, size_t index, json_object *item);
	void *model;
	void *subject;
	void (*destroy_subject)(void *subject); /* with the array; or NULL */
};

/* It may be in an object, or in a lazy array's item, but not anywhere below a plain array. */
json_object *json_lazy_array(struct json_items items);

struct json_writer {
	FILE *out;
	bool is_in_page; /* so nothing in it may look like markup */
	bool has_members;
};

/* Prints one object, from the members of one or more. Frees them. */
void json_write_members(struct json_writer *writer, json_object *object);
void json_write_end(struct json_writer *writer);
