#include "record/capture/running_tasks.h"

#include <sys/stat.h>

#include "common/base/files.h"
#include "common/base/folder.h"
#include "common/base/proc_text.h"
#include "common/resolver/proc_maps.h"
#include "common/resolver/shared_memory.h"

void running_tasks_list(u32_vector *pids)
{
	folder_list_numbers(pids, "/proc");
}

static uint32_t process_of(uint32_t tid)
{
	AUTO_FREE char *status = file_read_text("/proc/%u/status", tid);

	return strtoul(proc_status_field(status, "Tgid") ?: "", NULL, 10);
}

/* Tells apart segments that have the same id in two containers. 0 for prec's own namespace. */
static uint64_t foreign_ipc_namespace(uint32_t tid)
{
	AUTO_FREE char *path = must_format("/proc/%u/ns/ipc", tid);
	struct stat own, theirs;

	if (stat("/proc/self/ns/ipc", &own) || stat(path, &theirs))
		return 0;
	return theirs.st_ino == own.st_ino ? 0 : theirs.st_ino;
}

/* False if it has none, as a kernel thread or one that has exited. */
static bool describe_mappings(struct pipeline *pipeline, uint32_t pid, uint32_t tid, bool with_data)
{
	AUTO_FREE char *maps = file_read_text("/proc/%u/task/%u/maps", pid, tid);
	bool any = maps && *maps;

	struct mapping_record record = { .pid = pid, .tid = tid };

	for (char *rest = maps; proc_maps_next(&rest, &record);) {
		record.generation = mapping_is_segment(&record) ? foreign_ipc_namespace(tid) : 0;
		if (record.executable || with_data)
			pipeline_add_mapping(pipeline, &record);
	}
	return any;
}

void running_tasks_describe(struct pipeline *pipeline, uint32_t id, bool with_data)
{
	uint32_t pid = process_of(id);
	AUTO_FREE char *folder = must_format("/proc/%u/task", pid);
	AUTO_VECTOR u32_vector tids = { 0 };
	bool mapped = false;

	folder_list_numbers(&tids, folder);
	vector_each(tid, &tids) {
		AUTO_FREE char *comm = file_read_text("%s/%u/comm", folder, *tid);

		if (!comm)
			continue;
		pipeline_add_thread(pipeline, pid, *tid, comm);
		mapped = mapped || describe_mappings(pipeline, pid, *tid, with_data);
	}
}
