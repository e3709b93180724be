# An invented erasure request for two of the invented people in corpus.jsonl.
reference: DSR-0142
law: gdpr
received: 2026-01-31
people:
  - name: Maya Okafor
    email: bluefinch@example.org
  - name: Daniel Reyes
    phone: 415-555-0172
