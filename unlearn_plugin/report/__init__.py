"""The report: metrics.json and report.html to share, and manifest.json to find the files again."""

from unlearn_plugin.report.summary import print_summary
from unlearn_plugin.report.write import write_report

__all__ = ["print_summary", "write_report"]
