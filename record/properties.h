/* properties: the facts about this machine and this run that a recording carries. */
#pragma once

#include "common/model/batch.h"

void properties_gather(char **command_line, struct arena *strings, property_vector *properties);
