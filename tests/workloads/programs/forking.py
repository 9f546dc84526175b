"""Prints the pid of each side of a fork, and spins in it, from a function of its own."""

import os


def spin():
    for _ in range(5_000_000):
        pass


def in_child():
    spin()


def in_parent():
    spin()
    os.wait()


is_parent = os.fork()
print(os.getpid())
(in_parent if is_parent else in_child)()
