/* run: does what prep's command line asks for. */
#pragma once

/* Returns the exit status. */
int run_command_line(int argc, char **argv);
