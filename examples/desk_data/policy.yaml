# The GDPR, as an invented pharmacy applies it.
version: 1
extends: gdpr
name: pharmacy

attributes:
  # Printed on every parcel.
  customer_number:
    patterns: ['\bC-\d{5}\b']
    reason: Opens the customer's order history.
    factors: {identifiability: 0.9, sensitivity: 0.3, usability: 0.5,
              linkability: 0.8, permanency: 0.7, exposability: 0.5,
              compliancy: 0.6}

rules:
  named_customer:
    when: [name, customer_number]
    minimum: 0.6
    cite: Our data handling standard, section 4

allow:
  - attribute: phone
    value: +1 202 555 0100
    reason: Our switchboard, which reaches no one person.
    expires: 2035-12-31
