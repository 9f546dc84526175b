/* linker_names: answers a name_query from symbol tables, aliases and imports included. */
#pragma once

#include "common/binary/binary.h"
#include "report/debuginfo/source/name_query.h"

/* Addresses are as the batches have them. */
void linker_names_list(struct binary *binary, const struct name_query *query);
