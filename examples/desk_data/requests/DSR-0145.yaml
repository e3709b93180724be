reference: DSR-0145
law: gdpr
received: 2026-02-27
people:
  - name: Daniel Moreau
    email: daniel.moreau@example.org
