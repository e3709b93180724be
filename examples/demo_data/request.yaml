# An invented erasure request for two of the invented people in corpus.jsonl.
reference: DSR-0142
law: gdpr
received: 2026-01-31
people:
  - name: Maya Okafor
    email: finch81@example.org
  - name: Daniel Reyes
    street_address: 48 Alder Road
