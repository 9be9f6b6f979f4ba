"""A verdict for its reviewer: in sentences, as Markdown, and as a page that holds the diff."""
