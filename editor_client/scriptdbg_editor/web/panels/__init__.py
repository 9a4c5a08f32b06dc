"""One class for each panel of the page."""
