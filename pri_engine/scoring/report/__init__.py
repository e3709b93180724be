"""The risk report, and the page shell that the erasure report shares."""
