#include "cases.h"

int main(void)
{
	prepare_stage();
	run_flow();
	run_layout();
	run_storage();
	run_traps();
	run_reuse();
	run_other_unit();
	run_library();
	return 0;
}
