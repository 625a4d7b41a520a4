"""`heedful analyze` and `heedful faces`: the pipeline on files, for research."""
