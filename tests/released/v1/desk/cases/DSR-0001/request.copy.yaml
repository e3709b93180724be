version: 1
type: erasure
reference: DSR-0001
law: gdpr
received: 2026-11-02
people:
  - name: Kathleen Williamson
decisions:
  - {record: r8, fingerprint: f629a106e0a0, decision: hold, exemption: Art. 17(3)(e), by: A. Lund, date: 2026-12-30, reason: Her refund claim.}
