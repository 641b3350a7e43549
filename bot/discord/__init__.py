"""The Discord bot. A message goes from `client` through `intake` and `answering` to `speaker`."""
