"""OUT: the schema, the journal, the published table, and who may write to them."""
