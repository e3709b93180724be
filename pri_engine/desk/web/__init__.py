"""The desk's pages. They read a form, call the library, and draw the result."""
