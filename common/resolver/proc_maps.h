/* proc_maps: the lines of /proc/PID/maps, as mappings. */
#pragma once

#include "common/resolver/records.h"

/* Moves `*rest` past the next one. Leaves the ids and the time of `ret` as they are. */
bool proc_maps_next(char **rest, struct mapping_record *ret);
