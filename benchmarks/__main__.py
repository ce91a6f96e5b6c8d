"""Runs every benchmark but the soak."""

from benchmarks import browser, classroom, library, survey

for benchmark in (library, survey, browser, classroom):
    benchmark.main()
