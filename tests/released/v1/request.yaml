reference: DSR-0142
law: gdpr
received: 2026-01-31
people:
  - name: Maya Okafor
    email: maya.okafor@example.org
    phone: +1 312 555 0172
holds:
  - exemption: Art. 17(3)(b)
    reason: Payment records are kept for the tax audit.
    attributes: [bank_account]
decisions:
  - {record: 4, fingerprint: 28d45e8f04d4, decision: forget, person: 1, reason: Same flat.}
