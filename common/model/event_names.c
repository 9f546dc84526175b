#include "common/model/event_names.h"

#include <linux/perf_event.h>

#include "common/base/numbers.h"

enum {
	MOST_SPELLINGS = 4
};

/* The usual name comes first. In each table, a row's index is the kernel's number for it. */
typedef const char *const spellings[MOST_SPELLINGS];

static spellings software_events[] = {
	[PERF_COUNT_SW_CPU_CLOCK] = { "cpu-clock" },
	[PERF_COUNT_SW_TASK_CLOCK] = { "task-clock" },
	[PERF_COUNT_SW_PAGE_FAULTS] = { "page-faults", "faults" },
	[PERF_COUNT_SW_CONTEXT_SWITCHES] = { "context-switches", "cs" },
	[PERF_COUNT_SW_CPU_MIGRATIONS] = { "cpu-migrations", "migrations" },
	[PERF_COUNT_SW_PAGE_FAULTS_MIN] = { "minor-faults" },
	[PERF_COUNT_SW_PAGE_FAULTS_MAJ] = { "major-faults" },
	[PERF_COUNT_SW_ALIGNMENT_FAULTS] = { "alignment-faults" },
	[PERF_COUNT_SW_EMULATION_FAULTS] = { "emulation-faults" },
	/* These two never sample, so they have no usual name to be listed under. */
	[PERF_COUNT_SW_DUMMY] = { NULL, "dummy" },
	[PERF_COUNT_SW_BPF_OUTPUT] = { NULL, "bpf-output" },
	[PERF_COUNT_SW_CGROUP_SWITCHES] = { "cgroup-switches" },
};

static spellings hardware_events[] = {
	[PERF_COUNT_HW_CPU_CYCLES] = { "cycles", "cpu-cycles" },
	[PERF_COUNT_HW_INSTRUCTIONS] = { "instructions" },
	[PERF_COUNT_HW_CACHE_REFERENCES] = { "cache-references" },
	[PERF_COUNT_HW_CACHE_MISSES] = { "cache-misses" },
	[PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = { "branches", "branch-instructions" },
	[PERF_COUNT_HW_BRANCH_MISSES] = { "branch-misses" },
	[PERF_COUNT_HW_BUS_CYCLES] = { "bus-cycles" },
	[PERF_COUNT_HW_STALLED_CYCLES_FRONTEND] = { "stalled-cycles-frontend",
						    "idle-cycles-frontend" },
	[PERF_COUNT_HW_STALLED_CYCLES_BACKEND] = { "stalled-cycles-backend",
						   "idle-cycles-backend" },
	[PERF_COUNT_HW_REF_CPU_CYCLES] = { "ref-cycles" },
};

static spellings caches[] = {
	[PERF_COUNT_HW_CACHE_L1D] = { "L1-dcache", "l1-d", "l1d", "L1-data" },
	[PERF_COUNT_HW_CACHE_L1I] = { "L1-icache", "l1-i", "l1i", "L1-instruction" },
	[PERF_COUNT_HW_CACHE_LL] = { "LLC", "L2" },
	[PERF_COUNT_HW_CACHE_DTLB] = { "dTLB", "d-tlb", "data-TLB" },
	[PERF_COUNT_HW_CACHE_ITLB] = { "iTLB", "i-tlb", "instruction-TLB" },
	[PERF_COUNT_HW_CACHE_BPU] = { "branch", "bpu", "btb", "bpc" },
	[PERF_COUNT_HW_CACHE_NODE] = { "node" },
};

/* The usual names of accesses take the first spelling, and those of misses the second. */
static spellings cache_operations[] = {
	[PERF_COUNT_HW_CACHE_OP_READ] = { "loads", "load", "read" },
	[PERF_COUNT_HW_CACHE_OP_WRITE] = { "stores", "store", "write" },
	[PERF_COUNT_HW_CACHE_OP_PREFETCH] = { "prefetches", "prefetch", "speculative-read",
					      "speculative-load" },
};

static spellings cache_results[] = {
	[PERF_COUNT_HW_CACHE_RESULT_ACCESS] = { "refs", "reference", "ops", "access" },
	[PERF_COUNT_HW_CACHE_RESULT_MISS] = { "misses", "miss" },
};

/* The row whose spelling starts `*text` and ends at a hyphen or the end, or -1. Moves past it. */
static int take_part(const char **text, spellings *table, size_t rows)
{
	for (size_t row = 0; row < rows; row++) {
		for (size_t i = 0; i < MOST_SPELLINGS; i++) {
			size_t length = table[row][i] ? strlen(table[row][i]) : 0;

			if (!length || strncasecmp(*text, table[row][i], length))
				continue;
			const char *end = *text + length;

			if (!*end || (*end == '-' && end[1])) {
				*text = *end ? end + 1 : end;
				return row;
			}
		}
	}
	return -1;
}

static bool find_whole(const char *name, spellings *table, size_t rows, uint64_t *ret)
{
	*ret = take_part(&name, table, rows);
	return *ret < rows && !*name;
}

/* CACHE[-OPERATION][-RESULT], where loads and accesses go without saying. */
static bool find_cache_event(const char *name, uint64_t *ret)
{
	int cache = take_part(&name, caches, ARRAY_SIZE(caches));
	int operation = take_part(&name, cache_operations, ARRAY_SIZE(cache_operations));
	int result = take_part(&name, cache_results, ARRAY_SIZE(cache_results));

	*ret = cache | MAX(operation, 0) << 8 | MAX(result, 0) << 16;
	return cache >= 0 && !*name;
}

bool names_find_generic(const char *name, struct generic_event *ret)
{
	if (find_whole(name, software_events, ARRAY_SIZE(software_events), &ret->config))
		ret->type = PERF_TYPE_SOFTWARE;
	else if (find_whole(name, hardware_events, ARRAY_SIZE(hardware_events), &ret->config))
		ret->type = PERF_TYPE_HARDWARE;
	else if (find_cache_event(name, &ret->config))
		ret->type = PERF_TYPE_HW_CACHE;
	else
		return false;
	return true;
}

const char *names_usual(uint32_t type, uint64_t config)
{
	if (type == PERF_TYPE_SOFTWARE && config < ARRAY_SIZE(software_events))
		return software_events[config][0];
	/* On a hybrid CPU, the upper half names the PMU. */
	if (type == PERF_TYPE_HARDWARE && (uint32_t)config < ARRAY_SIZE(hardware_events))
		return hardware_events[(uint32_t)config][0];
	return NULL;
}

static void list_table(spellings *table, size_t rows, bool with_aliases, string_vector *names)
{
	for (size_t row = 0; row < rows; row++)
		for (size_t i = 0; i < (with_aliases ? MOST_SPELLINGS : 1); i++)
			if (table[row][i])
				vector_push(names, must_strdup(table[row][i]));
}

static void list_cache_events(string_vector *names)
{
	for (size_t cache = 0; cache < ARRAY_SIZE(caches); cache++) {
		for (size_t i = 0; i < ARRAY_SIZE(cache_operations); i++) {
			const char *prefix = caches[cache][0];

			vector_push(names, must_format("%s-%s", prefix, cache_operations[i][0]));
			vector_push(names,
				    must_format("%s-%s-misses", prefix, cache_operations[i][1]));
		}
	}
}

void names_list_generic(uint32_t type, bool with_aliases, string_vector *names)
{
	if (type == PERF_TYPE_SOFTWARE)
		list_table(software_events, ARRAY_SIZE(software_events), with_aliases, names);
	else if (type == PERF_TYPE_HARDWARE)
		list_table(hardware_events, ARRAY_SIZE(hardware_events), with_aliases, names);
	else
		list_cache_events(names);
}

bool names_parse_raw(const char *name, uint64_t *ret)
{
	if (*name != 'r' && *name != 'R')
		return false;
	AUTO_FREE char *number =
		must_format("0x%s", strncasecmp(name + 1, "0x", 2) ? name + 1 : name + 3);

	return parse_u64(number, ret);
}

enum event_role names_memory_role(const char *name)
{
	if (!strcasecmp(name, MEM_LOADS))
		return ROLE_LOADS;
	return strcasecmp(name, MEM_STORES) ? ROLE_PLAIN : ROLE_STORES;
}

bool names_is_kernel_only(uint32_t type, uint64_t config)
{
	return type == PERF_TYPE_SOFTWARE &&
	       (config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
		config == PERF_COUNT_SW_CPU_MIGRATIONS || config == PERF_COUNT_SW_CGROUP_SWITCHES);
}
