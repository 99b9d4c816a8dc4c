"""What a kernel does in one run, counted on the CPU model, with its modelled cost."""
