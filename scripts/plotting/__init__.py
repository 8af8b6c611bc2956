"""Draws a sweep of rngcount with gnuplot."""
