version: 1
reference: DSR-0002
type: access
law: gdpr
received: 2026-01-31
language: de
writer: Fiona Grant
people:
  - name: Jonas Weber
passages:
  - {passage: 1f0c9a7d22b4 28d45e8f04d4, decision: release, by: A. Lund, date: 2026-02-02}
