# Identity confirmed by a reply from the address on file.
reference: DSR-0142
law: gdpr
received: 2026-02-03
people:
  - name: Maya Okafor
    email: maya.okafor@example.org
holds:
  - exemption: Art. 17(3)(b)
    reason: Payment records are kept for the tax audit.
    attributes: [bank_account]
