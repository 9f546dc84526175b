/*
 * replay: works out what a register held before an instruction overwrote it, from the registers
 * after it and the straight run of instructions that led there:
 *
 *     lea 8(%rbx), %rax        and %ecx, %edx; mov %edx, %eax        mov %rax, %rdi
 *     mov (%rax), %rax         mov (%rsi,%rax,4), %eax               mov (%rax), %rax
 */
#pragma once

#include "common/base/arena.h"
#include "common/flow/flow_graph.h"

struct replay;

/* For `reg` as it was before instruction `index`. NULL if the code doesn't prove it. */
const struct replay *replay_plan(const struct flow_graph *graph, uint32_t index, uint8_t reg,
				 struct arena *arena);
/* `registers` are those just after that instruction. False if one that it needs is unknown. */
bool replay_run(const struct replay *replay, const struct registers *registers, uint64_t *ret);
