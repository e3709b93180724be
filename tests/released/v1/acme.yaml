version: 1
extends: gdpr
name: acme
description: The GDPR, as an invented company applies it.

attributes:
  bank_account:
    class: financial
    reason: Our customers' accounts are a target for fraud.
  employee_id:
    patterns: ['\bEMP-\d{6}\b']
    reason: Unique to one employee, and printed on badges.
    factors: {identifiability: 0.9, sensitivity: 0.3, usability: 0.5, linkability: 0.8,
              permanency: 0.7, exposability: 0.5, compliancy: 0.6}

classes:
  financial:
    title: Financial data
    cite: Acme data standard, section 2
    minimum: 0.65

rules:
  named_employee:
    when: [name, employee_id]
    minimum: 0.6
    cite: Acme data standard, section 4
    reason: A name with its employee number opens the personnel file.

allow:
  - attribute: phone
    value: +1 202 555 0100
    reason: Our switchboard, which reaches no one person.
    expires: 2035-12-31
  - attribute: email
    value: parcel.desk@example.com
    reason: Our shared support inbox.
    expires: 2035-12-31
