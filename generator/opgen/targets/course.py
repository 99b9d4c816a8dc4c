"""What the Ascend C course and its exams have in common."""

COURSE_SHAPE = (8, 2048)
COURSE_PRODUCT = (1024, 640, 256)  # M, N and K
