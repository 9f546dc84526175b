#include "record/events/pmu.h"

#include <inttypes.h>

#include "common/base/files.h"
#include "common/base/folder.h"
#include "common/base/numbers.h"
#include "common/base/text.h"

#define PMU_FOLDER "/sys/bus/event_source/devices"

static void read_aliases(struct pmu *pmu)
{
	AUTO(string_vector_free) string_vector files = { 0 };

	folder_list(&files, "%s/events", pmu->path);
	/* NAME.scale, NAME.unit and the like describe the event NAME. */
	vector_each(file, &files)
		if (!strchr(*file, '.'))
			vector_push(&pmu->aliases, TAKE(*file));
}

static void read_cpus(struct pmu *pmu)
{
	AUTO_FREE char *cpus = file_read_text("%s/cpus", pmu->path);

	pmu->is_core = cpus || !strcmp(pmu->name, "cpu");
	if (!cpus)
		cpus = file_read_text("%s/cpumask", pmu->path);
	pmu->lists_cpus = cpus != NULL;
	if (cpus)
		error_discard(parse_number_set(cpus, &pmu->cpus));
}

static bool read_number(const char *folder, const char *file, uint32_t *ret)
{
	AUTO_FREE char *text = file_read_text("%s/%s", folder, file);
	uint64_t number;

	if (!text || !parse_u64(text, &number))
		return false;
	*ret = number;
	return true;
}

void pmus_discover(const char *root, struct pmus *pmus)
{
	AUTO(string_vector_free) string_vector names = { 0 };

	folder_list(&names, "%s" PMU_FOLDER, root);
	vector_each(name, &names) {
		AUTO_FREE char *path = must_format("%s" PMU_FOLDER "/%s", root, *name);
		struct pmu pmu = { 0 };

		if (!read_number(path, "type", &pmu.type))
			continue;
		pmu.name = TAKE(*name);
		pmu.path = TAKE(path);
		read_number(pmu.path, "caps/max_precise", &pmu.max_precise);
		read_cpus(&pmu);
		read_aliases(&pmu);
		folder_list(&pmu.fields, "%s/format", pmu.path);
		pmus->cores += pmu.is_core;
		vector_push(&pmus->all, pmu);
	}
}

void pmus_free(struct pmus *pmus)
{
	vector_each(pmu, &pmus->all) {
		free(pmu->name);
		free(pmu->path);
		vector_free(&pmu->cpus);
		string_vector_free(&pmu->aliases);
		string_vector_free(&pmu->fields);
	}
	vector_free(&pmus->all);
}

const struct pmu *pmus_find(const struct pmus *pmus, const char *name)
{
	vector_each(pmu, &pmus->all)
		if (!strcasecmp(pmu->name, name))
			return pmu;
	return NULL;
}

/* An index into a pmu_config's words, or -1. */
static int word_called(const char *name)
{
	static const char *const names[] = { "config", "config1", "config2" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strcasecmp(name, names[i]))
			return i;
	return -1;
}

bool pmu_has_alias(const struct pmu *pmu, const char *alias)
{
	return folder_match(&pmu->aliases, alias) != NULL;
}

bool pmu_has_field(const struct pmu *pmu, const char *field)
{
	return word_called(field) >= 0 || folder_match(&pmu->fields, field);
}

bool pmu_is_ibs(const struct pmu *pmu)
{
	return text_starts_with(pmu->name, "ibs_");
}

/* A format such as "config:0-7,32-35": the value's lowest bit goes to the lowest one listed. */
static struct error *set_bits(const char *format, const char *field, uint64_t value,
			      struct pmu_config *config)
{
	AUTO_FREE char *copy = must_strdup(format);
	AUTO_VECTOR u32_vector bits = { 0 };
	char *ranges = copy;
	int word = word_called(strsep(&ranges, ":"));

	if (word < 0 || !ranges || error_discard(parse_number_set(ranges, &bits)) ||
	    vector_last(&bits) > 63)
		return error_new("%s has the format '%s', which prec doesn't know", field, format);
	if (bits.count < 64 && value >> bits.count)
		return error_new("%#" PRIx64 " is too wide for %s, which takes at most %#" PRIx64,
				 value, field, BIT(bits.count) - 1);
	vector_each(bit, &bits) {
		config->words[word] = (config->words[word] & ~BIT(*bit)) | (value & 1) << *bit;
		value >>= 1;
	}
	return NULL;
}

struct error *pmu_set_field(const struct pmu *pmu, const char *field, uint64_t value,
			    struct pmu_config *config)
{
	int word = word_called(field);

	if (word >= 0) {
		config->words[word] = value;
		return NULL;
	}
	AUTO_FREE char *format = file_read_text("%s/format/%s", pmu->path,
						folder_match(&pmu->fields, field) ?: field);

	if (!format)
		return error_new("cannot read %s/format/%s", pmu->path, field);
	return set_bits(format, field, value, config);
}

struct error *pmu_set_alias(const struct pmu *pmu, const char *alias, struct pmu_config *config,
			    string_vector *unset)
{
	AUTO_FREE char *text = file_read_text("%s/events/%s", pmu->path,
					      folder_match(&pmu->aliases, alias) ?: alias);
	AUTO(string_vector_free) string_vector terms = { 0 };

	if (!text)
		return error_new("cannot read %s/events/%s", pmu->path, alias);
	text_split_list(text, &terms);
	vector_each(term, &terms) {
		char *value = *term;
		const char *field = strsep(&value, "=");
		uint64_t number = 1;

		if (value && !strcmp(value, "?"))
			vector_push(unset, must_strdup(field));
		else if (value && !parse_u64(value, &number))
			return error_new("%s/events/%s is malformed: '%s'", pmu->path, alias, text);
		else if (strcmp(field, "period"))
			TRY(pmu_set_field(pmu, field, number, config));
	}
	return NULL;
}
