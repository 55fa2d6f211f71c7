"""The parts of `benchmarks.large_study`. They need Django to have started."""
