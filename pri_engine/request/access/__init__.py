"""The copy of their data that a person is sent, which shows nobody else."""

from pri_engine.request.access.pages import access_page_name, write_access_pages

__all__ = ["access_page_name", "write_access_pages"]
