type: access
reference: DSR-0143
law: gdpr
received: 2026-02-16
people:
  - name: Jonas Weber
    email: jonas.weber@example.com
