"""From a prompt or another tool's spec to a drafted scope: the outline, the pipeline, authors and edits."""
