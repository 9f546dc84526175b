/* fake_cores: decides how many threads the code under test starts, whatever the machine has. */
#pragma once

/* A program that calls this, or preloads the module, gets our sched_getaffinity(). Default: 64. */
void fake_cores_set(int count);
