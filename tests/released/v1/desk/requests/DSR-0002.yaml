version: 1
type: access
reference: DSR-0002
law: gdpr
received: 2026-12-01
extended: 2026-12-20
people:
  - name: Maya Okafor
decisions:
  - {record: r10, fingerprint: 3b4d1c653aa3, decision: disclose, by: A. Lund, date: 2026-12-30, reason: 'Read, and found to be theirs.'}
mask:
  - tall porter
