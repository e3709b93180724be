"""The report: metrics.json and report.html to share, and manifest.json to find the files again."""

from unlearn_plugin.report.build import build_report
from unlearn_plugin.report.summary import print_summary
from unlearn_plugin.report.write import write_report

__all__ = ["build_report", "print_summary", "write_report"]
