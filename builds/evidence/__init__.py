"""Reads and judges what a machine says about itself. Plain values in, plain values out."""
