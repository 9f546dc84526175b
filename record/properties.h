/* properties: what a recording says about the machine, the moment and the command. */
#pragma once

#include "common/model/batch.h"
#include "record/command.h"
#include "record/options.h"

/* The values live in `strings`. */
void properties_gather(const struct record_options *options, struct arena *strings,
		       property_vector *properties);
/* Adds nothing unless the command has ended. */
void properties_of_ending(const struct command *command, struct arena *strings,
			  property_vector *properties);
