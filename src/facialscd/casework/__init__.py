"""What an examiner does with estimates: compare, record, annotate and report them."""
