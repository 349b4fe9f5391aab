"""The method of C4.5 Release 8, to whose results it is pinned."""
