"""Files as people save them, turned into clean tables and geometry."""
