/*
 * sample_sums: adds up a batch's samples by CPU and site, straight from their byte planes. As
 * columns of 64-bit numbers they would fill megabytes, only to be read once.
 */
#pragma once

#include "format/prec/tables.h"

/* A `shortcut` of struct table_destination, for a batch. */
bool sample_sums_decode(struct table_codec *codec, struct table_destination to,
			const struct cursor *stored);
