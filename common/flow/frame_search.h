/*
 * frame_search: works out a frame's rule from the code, where no table gives one: in assembly, in
 * musl, in programs built without unwind tables. It follows the code from the address to a return,
 * or failing that, from the function's entry to the address. So it needs no symbols.
 */
#pragma once

#include "common/binary/binary.h"
#include "common/unwind/frame_rule.h"

/* `ip` is an instruction's address, to which a call returns if `is_return`. May be FRAME_UNKNOWN.
 */
struct frame_rule frame_search_rule(struct binary *binary, uint64_t ip, bool is_return);
/* The first of those two ways alone. */
struct frame_rule frame_search_to_return(struct binary *binary, uint64_t ip, bool is_return);
/* The second alone, which also sees whether a frame pointer has been set up. */
struct frame_rule frame_search_from_entry(struct binary *binary, uint64_t ip, bool is_return);
