# Owned by Legal.
version: 1
extends: gdpr
attributes:
  customer_number:
    patterns: ['(?i)\bKD[- ]?\d{6}\b']
    factors:
      identifiability: 0.9
      sensitivity: 0.3
      usability: 0.5
      linkability: 0.8
      permanency: 0.7
      exposability: 0.5
      compliancy: 0.6
  phone:
    factors:
      linkability: 0.5
  tax_id:
    patterns: ['ST-####']
