"""Workloads, the shop's guide and the memory estimate."""
