"""Exercises: the blanks of an exam, cut into generated code and found again in a learner's."""
