/*
 * ping_pong ROUNDS: two threads wake each other that many times. The first does a third of them on
 * a coroutine whose stack lies inside its own, a third under many frames, and a third in main().
 */
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

#include "probe.h"

static sem_t ping, pong;
static long rounds;

static KEEP void *echo(void *unused)
{
	for (;;) {
		sem_wait(&ping);
		sem_post(&pong);
	}
	return unused;
}

static KEEP void play(void)
{
	for (long i = 0; i < rounds / 3; i++) {
		sem_post(&ping);
		sem_wait(&pong);
	}
}

static KEEP void descend(int depth)
{
	if (depth)
		descend(depth - 1);
	else
		play();
	__asm__ volatile("");
}

/* Its unwind table says that it has no caller, as those of coroutine libraries do. */
void call_on_stack(void (*function)(void), void *top);
__asm__(".text\n"
	".type call_on_stack, @function\n"
	"call_on_stack:\n"
	".cfi_startproc\n"
	".cfi_undefined rip\n"
	"push %rbx\n"
	"mov %rsp, %rbx\n"
	"mov %rsi, %rsp\n"
	"call *%rdi\n"
	"mov %rbx, %rsp\n"
	"pop %rbx\n"
	"ret\n"
	".cfi_endproc\n"
	".size call_on_stack, . - call_on_stack");

int main(int argc, char **argv)
{
	_Alignas(16) char stack[4096] = { 0 };
	pthread_t other;

	rounds = argc > 1 ? atol(argv[1]) : 0;
	sem_init(&ping, 0, 0);
	sem_init(&pong, 0, 0);
	pthread_create(&other, NULL, echo, NULL);
	call_on_stack(play, stack + sizeof(stack));
	descend(10);
	play();
	return 0;
}
