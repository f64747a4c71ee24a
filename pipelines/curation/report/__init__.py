"""report.html: one offline page that says what became of the frames."""
