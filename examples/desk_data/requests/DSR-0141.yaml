reference: DSR-0141
law: ccpa
received: 2026-01-24
people:
  - name: Priya Raman
    phone: +1 415 555 0134
