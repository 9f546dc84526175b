#include "report/output/json.h"

#include <inttypes.h>
#include <json-c/printbuf.h>

#include "report/output/sums.h"
#include "report/profile/usage.h"

enum {
	SCHEMA = 1
};

json_object *json_put(json_object *object, const char *name, json_object *value)
{
	json_object_object_add_ex(object, name, value, JSON_C_OBJECT_KEY_IS_CONSTANT);
	return value;
}

json_object *json_append(json_object *object, const char *name, json_object *value)
{
	json_object_array_add(json_object_object_get(object, name)
				      ?: json_put(object, name, json_object_new_array()),
			      value);
	return value;
}

void json_put_texts(json_object *object, const char *name, const char *const *texts, size_t count)
{
	json_object *list = json_put(object, name, json_object_new_array());

	for (size_t i = 0; i < count; i++)
		json_object_array_add(list, json_object_new_string(texts[i]));
}

void json_put_text(json_object *object, const char *name, const char *text)
{
	json_put(object, name, text ? json_object_new_string(text) : NULL);
}

void json_put_number(json_object *object, const char *name, uint64_t number)
{
	json_put(object, name, json_object_new_uint64(number));
}

void json_put_address(json_object *object, const char *name, uint64_t address)
{
	AUTO_FREE char *text = must_format("0x%" PRIx64, address);

	json_put_text(object, name, text);
}

json_object *json_append_object(json_object *array)
{
	json_object *object = json_object_new_object();

	json_object_array_add(array, object);
	return object;
}

/* The page rounds to fewer decimals, which would go wrong if 1.23496 had become 1.235 on the way.
 */
static int print_percent(json_object *number, struct printbuf *out,
			 int level __attribute__((unused)), int flags)
{
	double percent = json_object_get_double(number);
	char text[32] = "0.0";

	if (percent)
		snprintf(text, sizeof(text), flags & JSON_FOR_PAGE ? "%.12f" : "%.4f", percent);
	size_t length = strlen(text);

	while (text[length - 1] == '0' && text[length - 2] != '.')
		length--;
	return printbuf_memappend(out, text, (int)length);
}

json_object *json_percent(double percent)
{
	json_object *number = json_object_new_double(percent);

	json_object_set_serializer(number, print_percent, NULL, NULL);
	return number;
}

void json_put_shares(json_object *object, const struct workspace *workspace,
		     const u32_vector *events, struct shares shares)
{
	if (workspace->display.format == FORMAT_HTML) {
		json_put_sums(object, "sums", workspace, shares.costs);
		return;
	}
	size_t count = event_count(workspace, events);
	json_object *samples = json_put(object, "samples", json_object_new_array_ext(count));
	json_object *periods = json_put(object, "period", json_object_new_array_ext(count));

	each_event(event, workspace, events) {
		json_object_array_add(samples, json_object_new_uint64(shares.costs[event].samples));
		json_object_array_add(periods, json_object_new_uint64(shares.costs[event].period));
	}
	each_figure(figure, workspace) {
		if (figure->overall) {
			json_put(object, figure->name,
				 json_percent(figure->overall(workspace, shares.costs)));
			continue;
		}
		json_object *values =
			json_put(object, figure->name, json_object_new_array_ext(count));

		each_event(event, workspace, events) {
			long double value = figure->value(&shares, event);

			json_object_array_add(values, figure->unit == UNIT_COUNT
							      ? json_object_new_uint64(value)
							      : json_percent(value));
		}
	}
}

void json_put_cutoff(json_object *object, double least)
{
	if (least)
		json_put(object, "least_percent", json_percent(least));
}

void json_put_reach(json_object *object, uint64_t reach)
{
	if (reach)
		json_put_number(object, "reach", reach);
}

static void put_headers(json_object *envelope, const struct profile *profile)
{
	json_object *headers = json_put(envelope, "header", json_object_new_array());

	vector_each(recording, &profile->recordings) {
		json_object *header = json_append_object(headers);

		vector_each(property, &recording->properties)
			json_put_text(header, property->name, property->value);
	}
}

static void put_usage(json_object *envelope, const struct profile *profile)
{
	struct usage usage;

	if (!profile_usage(profile, &usage))
		return;
	json_object *object = json_put(envelope, "usage", json_object_new_object());
	AUTO_FREE char *summary = usage_describe(usage);

	json_put_number(object, "wall_time", usage.wall_time);
	json_put_number(object, "cpu_time", usage_cpu_time(usage));
	json_put_number(object, "user_time", usage.user_time);
	json_put_number(object, "system_time", usage.system_time);
	json_put_number(object, "peak_memory", usage.peak_memory);
	json_put_text(object, "summary", summary);
}

json_object *json_envelope(const struct workspace *workspace, const u32_vector *events)
{
	const struct profile *profile = &workspace->profile;
	struct recording all = profile_overall(profile);
	json_object *envelope = json_object_new_object();

	json_put_number(envelope, "schema", SCHEMA);
	json_put(envelope, "complete", json_object_new_boolean(profile_is_complete(profile)));
	json_put_number(envelope, "lost", all.lost);
	json_put_number(envelope, "throttled", all.throttles);
	json_put_number(envelope, "dropped", all.dropped);
	if (all.command_time)
		json_put(envelope, "coverage",
			 json_percent(percent_of(all.sampled_time, all.command_time)));
	put_usage(envelope, profile);
	if (metrics_have_time(workspace)) {
		json_put(envelope, "miss_percent",
			 json_percent(metric_miss_percent(workspace, profile->totals)));
		json_put(envelope, "miss_estimated",
			 json_object_new_boolean(profile_estimates_misses(profile)));
	}
	if (workspace->display.header)
		put_headers(envelope, profile);
	json_object *list = json_put(envelope, "events", json_object_new_array());

	each_event(id, workspace, events) {
		json_object *event = json_append_object(list);

		json_put_text(event, "name", profile->catalog.events.at[id].name);
		json_put_text(event, "source",
			      event_source_name(profile->catalog.events.at[id].source));
		json_put_number(event, "samples", profile->totals[id].samples);
		json_put_number(event, "period", profile->totals[id].period);
	}
	return envelope;
}
