/* gates: loads the BPF programs that a setup would gain from, and does without if they won't. */
#pragma once

#include "record/counters/attributes.h"
#include "record/counters/setup.h"

/*
 * Has the timers of a command run on whole CPUs, since those of a thread start afresh in each new
 * one and so miss short lives. Leaves what can't be filtered in the kernel to prec.
 */
void gates_load(const struct attribute_inputs *inputs, struct setup *setup);
