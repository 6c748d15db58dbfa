"""Pure logic: no files, sockets or clocks."""
