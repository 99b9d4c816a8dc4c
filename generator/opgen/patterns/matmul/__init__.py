"""Products on the cube. plan.py has the kernel for one and its epilogue, and stage.py a product among other stages."""
