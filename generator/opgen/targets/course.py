"""What the Ascend C course and its exams have in common."""

COURSE_SHAPE = (8, 2048)
