reference: DSR-0003
law: ccpa
received: 2026-01-31
people:
  - name: Maya Okafor
holds:
  - exemption: 1798.105(d)(8)
