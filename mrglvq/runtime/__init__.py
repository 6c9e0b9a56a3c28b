"""Compiling kernels, and using threads, memory and files safely."""
