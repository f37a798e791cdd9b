"""Every plot, table and page. A result names the module here that shows it."""
