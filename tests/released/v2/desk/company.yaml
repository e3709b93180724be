# For letters and access copies. The desk's page Company edits it.
version: 1
name: Acme
purposes: Support.
translations:
  de:
    purposes: Kundendienst.
