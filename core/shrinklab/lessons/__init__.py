"""Lessons and walkthroughs: text files of steps, each with one chart. docs/lesson-files.md defines the format."""
