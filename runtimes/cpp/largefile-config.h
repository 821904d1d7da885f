/* File offsets are already 64-bit. */
