#include "common/resolver/proc_maps.h"

#include <inttypes.h>

bool proc_maps_next(char **rest, struct mapping_record *ret)
{
	for (char *line; (line = strsep(rest, "\n"));) {
		char permissions[5];
		unsigned major, minor;
		uint64_t end;
		int path_at = 0;

		if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %x:%x %" SCNu64 " %n",
			   &ret->start, &end, permissions, &ret->offset, &major, &minor,
			   &ret->inode, &path_at) != 7)
			continue;
		ret->device = (uint64_t)minor << 32 | major;
		ret->size = end - ret->start;
		ret->path = line + path_at;
		ret->executable = strchr(permissions, 'x');
		ret->is_shared = strchr(permissions, 's');
		return true;
	}
	return false;
}
