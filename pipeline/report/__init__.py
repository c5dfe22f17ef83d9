"""`report.html`: one page for reviewers, which opens from disk and makes no request."""
