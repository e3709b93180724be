decisions:
  - {record: 5, decision: retain}
