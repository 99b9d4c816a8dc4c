"""What the judge does only for operators that use Matmul."""
