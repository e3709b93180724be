reference: DSR-0139
law: gdpr
received: 2026-01-08
answered: 2026-01-21
people:
  - name: Ingrid Halvorsen
    email: ingrid.h@example.org
