from tools.reference import PAGES, refreshed

for page in PAGES:
    page.write_text(refreshed(page), "utf-8")
