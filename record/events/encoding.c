#include "record/events/encoding.h"

#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>

#include "common/base/nearest_name.h"
#include "common/base/numbers.h"
#include "common/base/text.h"
#include "common/model/event_names.h"
#include "record/events/tracepoints.h"

#define PLAIN_NAMES_HINT                                                                           \
	"the plain names pick the best source on any machine: -e '{mem-loads,mem-stores}'"

static void offer_all(struct nearest_name *nearest, const string_vector *names)
{
	vector_each(name, names)
		nearest_name_offer(nearest, *name);
}

static struct error *suggest(struct error *error, struct nearest_name *nearest)
{
	AUTO_FREE char *name = TAKE(nearest->name);

	return name ? error_hint(error, "did you mean %s?", name) : error;
}

static struct nearest_name nearest_common_term(const char *typed)
{
	struct nearest_name nearest = { .typed = typed };

	nearest_name_offer(&nearest, "name");
	nearest_name_offer(&nearest, "period");
	nearest_name_offer(&nearest, "freq");
	return nearest;
}

static struct error *unknown_term(const struct pmu *pmu, const struct term *term)
{
	struct error *error = error_new("the PMU %s has no %s '%s'", pmu->name,
					term->value ? "term" : "event or term", term->key);

	if (names_memory_role(term->key) != ROLE_PLAIN)
		return error_hint(error, PLAIN_NAMES_HINT);
	struct nearest_name nearest = nearest_common_term(term->key);

	offer_all(&nearest, &pmu->fields);
	if (!term->value)
		offer_all(&nearest, &pmu->aliases);
	return error_hint(suggest(error, &nearest), "%s/{format,events} list its terms and events",
			  pmu->path);
}

struct error *encoding_refuse_terms(const term_vector *terms, const char *allowed)
{
	vector_each(term, terms) {
		if (allowed && !strcasecmp(term->key, allowed))
			continue;
		struct nearest_name nearest = nearest_common_term(term->key);

		if (allowed)
			nearest_name_offer(&nearest, allowed);
		return suggest(error_new("it has no term '%s'", term->key), &nearest);
	}
	return NULL;
}

static struct error *unknown_name(const struct pmus *pmus, const struct typed_event *event)
{
	struct error *error = error_new("there is no %s called '%s'",
					event->has_slashes ? "PMU or event" : "event", event->word);
	AUTO(string_vector_free) string_vector names = { 0 };
	struct nearest_name nearest = { .typed = event->word };

	vector_each(term, &event->terms)
		if (names_memory_role(term->key) != ROLE_PLAIN)
			return error_hint(error, PLAIN_NAMES_HINT);
	if (event->has_slashes)
		vector_each(pmu, &pmus->all)
			nearest_name_offer(&nearest, pmu->name);
	if (!event->terms.count) {
		names_list_generic(PERF_TYPE_HARDWARE, true, &names);
		names_list_generic(PERF_TYPE_SOFTWARE, true, &names);
		names_list_generic(PERF_TYPE_HW_CACHE, true, &names);
		offer_all(&nearest, &names);
	}
	nearest_name_offer(&nearest, MEM_LOADS);
	nearest_name_offer(&nearest, MEM_STORES);
	vector_each(pmu, &pmus->all)
		offer_all(&nearest, &pmu->aliases);
	suggest(error, &nearest);
	if (!pmus->cores && !strncasecmp(event->word, "cpu", 3) && event->terms.count)
		error_hint(error, "this machine has no hardware counters; -e cpu-clock needs none");
	return error_hint(error, LIST_HINT);
}

static enum event_source source_of(const struct encoding *encoding)
{
	switch (encoding->type) {
	case PERF_TYPE_SOFTWARE:
		return encoding->config.words[0] <= PERF_COUNT_SW_TASK_CLOCK ? SOURCE_TIMER
									     : SOURCE_SOFTWARE;
	case PERF_TYPE_TRACEPOINT:
		return SOURCE_TRACEPOINT;
	case PERF_TYPE_BREAKPOINT:
		return SOURCE_BREAKPOINT;
	default:
		if (encoding->role != ROLE_PLAIN)
			return SOURCE_PEBS;
		return encoding->pmu && pmu_is_ibs(encoding->pmu) ? SOURCE_IBS : SOURCE_HARDWARE;
	}
}

static void add(encoding_vector *encodings, struct encoding encoding)
{
	encoding.source = source_of(&encoding);
	vector_push(encodings, encoding);
}

static struct error *add_with_terms(struct encoding encoding, const term_vector *terms,
				    encoding_vector *encodings)
{
	vector_each(term, terms) {
		uint64_t value = 1;

		if (!pmu_has_field(encoding.pmu, term->key))
			return unknown_term(encoding.pmu, term);
		if (term->value && !parse_u64(term->value, &value))
			return error_new("%s needs a number, not '%s'", term->key, term->value);
		TRY(pmu_set_field(encoding.pmu, term->key, value, &encoding.config));
	}
	add(encodings, encoding);
	return NULL;
}

static bool has_term(const term_vector *terms, const char *key)
{
	vector_each(term, terms)
		if (!strcasecmp(term->key, key))
			return true;
	return false;
}

struct error *encoding_add_alias(const struct pmu *pmu, const char *alias, const term_vector *terms,
				 encoding_vector *encodings)
{
	struct encoding encoding = { .type = pmu->type, .pmu = pmu };
	AUTO(string_vector_free) string_vector unset = { 0 };

	TRY(pmu_set_alias(pmu, alias, &encoding.config, &unset));
	vector_each(field, &unset)
		if (!has_term(terms, *field))
			return error_new("it needs a value for %s\ngive one: %s/%s,%s=N/", *field,
					 pmu->name, alias, *field);
	if (pmu->is_core)
		encoding.role = names_memory_role(alias);
	return add_with_terms(encoding, terms, encodings);
}

/* A generic hardware event, or a raw code. */
static bool find_core_event(const char *name, struct generic_event *ret)
{
	if (names_find_generic(name, ret))
		return ret->type != PERF_TYPE_SOFTWARE;
	ret->type = PERF_TYPE_RAW;
	return names_parse_raw(name, &ret->config);
}

static struct encoding on_core(const struct pmus *pmus, const struct pmu *pmu,
			       struct generic_event event)
{
	struct encoding encoding = { .type = event.type,
				     .config = { { event.config } },
				     .pmu = pmu };

	if (event.type == PERF_TYPE_RAW)
		encoding.type = pmu->type;
	else if (pmus->cores > 1)
		encoding.config.words[0] |= (uint64_t)pmu->type << PERF_PMU_TYPE_SHIFT;
	return encoding;
}

static bool names_event(const struct pmu *pmu, const struct term *term)
{
	struct generic_event generic;

	return !term->value && !pmu_has_field(pmu, term->key) &&
	       (pmu_has_alias(pmu, term->key) ||
		(pmu->is_core && find_core_event(term->key, &generic)));
}

/* PMU/TERMS/, where one term may name an event, whose values the others then replace. */
static struct error *add_on_pmu(const struct pmus *pmus, const struct pmu *pmu,
				const term_vector *terms, encoding_vector *encodings)
{
	AUTO_VECTOR term_vector fields = { 0 };
	struct generic_event generic;
	const char *name = NULL;

	vector_each(term, terms) {
		if (!names_event(pmu, term))
			vector_push(&fields, *term);
		else if (name)
			return error_new("%s and %s are both events\ngive each its own %s/.../",
					 name, term->key, pmu->name);
		else
			name = term->key;
	}
	if (name && !pmu_has_alias(pmu, name) && find_core_event(name, &generic))
		return add_with_terms(on_core(pmus, pmu, generic), &fields, encodings);
	if (name)
		return encoding_add_alias(pmu, name, &fields, encodings);
	return add_with_terms((struct encoding){ .type = pmu->type, .pmu = pmu }, &fields,
			      encodings);
}

static struct error *add_generic(const struct pmus *pmus, struct generic_event generic,
				 const term_vector *terms, encoding_vector *encodings)
{
	/* The kernel, not sysfs, has the last word on whether there are hardware counters. */
	if (generic.type == PERF_TYPE_SOFTWARE || !pmus->cores) {
		add(encodings,
		    (struct encoding){ .type = generic.type, .config = { { generic.config } } });
		return encoding_refuse_terms(terms, NULL);
	}
	/* The config of the other types is an index, which fields would garble. */
	if (generic.type != PERF_TYPE_RAW)
		TRY(encoding_refuse_terms(terms, NULL));
	vector_each(pmu, &pmus->all)
		if (pmu->is_core)
			TRY(add_with_terms(on_core(pmus, pmu, generic), terms, encodings));
	return NULL;
}

static struct error *add_named(const struct pmus *pmus, const struct typed_event *event,
			       encoding_vector *encodings)
{
	const struct pmu *named = pmus_find(pmus, event->word);
	size_t before = encodings->count;
	struct generic_event generic;

	if (named && event->has_slashes)
		return add_on_pmu(pmus, named, &event->terms, encodings);
	if (names_find_generic(event->word, &generic))
		return add_generic(pmus, generic, &event->terms, encodings);
	vector_each(pmu, &pmus->all)
		if (pmu_has_alias(pmu, event->word))
			TRY(encoding_add_alias(pmu, event->word, &event->terms, encodings));
	if (encodings->count > before)
		return NULL;
	/* Raw codes come last, because an alias such as "read" looks like one. */
	if (find_core_event(event->word, &generic))
		return add_generic(pmus, generic, &event->terms, encodings);
	if (named)
		return error_new("%s is a PMU\nput its terms between slashes: %s/.../", named->name,
				 named->name);
	return unknown_name(pmus, event);
}

static struct encoding breakpoint_of(const struct typed_event *event)
{
	uint32_t access = event->breakpoint.access ?: HW_BREAKPOINT_RW;
	uint64_t usual_length = access == HW_BREAKPOINT_X ? sizeof(long) : HW_BREAKPOINT_LEN_4;

	return (struct encoding){
		.type = PERF_TYPE_BREAKPOINT,
		.config = { { 0, event->breakpoint.address,
			      event->breakpoint.length ?: usual_length } },
		.breakpoint_access = access,
	};
}

struct error *encoding_find(const char *root, const struct pmus *pmus,
			    const struct typed_event *event, encoding_vector *encodings)
{
	struct encoding encoding = { .type = PERF_TYPE_TRACEPOINT };

	if (event->form == FORM_NAME)
		return add_named(pmus, event, encodings);
	if (event->form == FORM_BREAKPOINT)
		encoding = breakpoint_of(event);
	else
		TRY(tracepoints_find(root, event->word, event->tracepoint,
				     &encoding.config.words[0]));
	add(encodings, encoding);
	return encoding_refuse_terms(&event->terms, NULL);
}
