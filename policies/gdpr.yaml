# The EU General Data Protection Regulation, Regulation (EU) 2016/679.
#
# A model compiled this from the statute and commentary. No lawyer has reviewed it. The law gives
# the classes; every number is this project's own judgement, and the law sets no risk threshold.
#
# A child's data is not a special category (Art. 8 concerns consent), and data that is publicly
# available is still covered, so neither has a condition here.
# † marks a point that was seen only in a secondary source.
version: 1
extends: base
name: gdpr
description: The EU General Data Protection Regulation. Not reviewed by a lawyer.

# The law does not rank the seven factors, so their weights stay equal.
weighting: relative

classes:
  ordinary:
    title: Personal data
    cite: GDPR Art. 4(1)
  special_category:
    title: Special category
    sensitive: true
    cite: GDPR Art. 9(1)
    minimum: 0.7
    reason: One such fact puts a record in the high level, above a name with any ordinary attribute.
  criminal:
    title: Criminal convictions and offences
    sensitive: true
    cite: GDPR Art. 10
    minimum: 0.68
    reason: It has a regime of its own, outside Art. 9, so it is placed just below that class.

# An attribute that is not listed is ordinary. A sensitive one has its compliancy factor raised to 1.
attributes:
  health:
    class: special_category
    reason: Art. 9(1) lists data concerning health.
    factors: {compliancy: 1}
  religion:
    class: special_category
    reason: Art. 9(1) lists religious or philosophical beliefs.
    factors: {compliancy: 1}
  ethnicity:
    class: special_category
    reason: Art. 9(1) lists racial or ethnic origin.
    factors: {compliancy: 1}
  political_opinion:
    class: special_category
    reason: Art. 9(1) lists political opinions.
    factors: {compliancy: 1}
  sexual_orientation:
    class: special_category
    reason: Art. 9(1) lists sex life and sexual orientation.
    factors: {compliancy: 1}
  union_membership:
    class: special_category
    reason: Art. 9(1) lists trade union membership.
    factors: {compliancy: 1}
  genetic:
    class: special_category
    reason: Art. 9(1) lists genetic data.
    factors: {compliancy: 1}
  biometric:
    class: special_category
    reason: Special only when used to identify a person. A text seldom shows the purpose, so this
      preset assumes that use.
    factors: {compliancy: 1}
  medical_record_number:
    class: special_category
    cite: GDPR Art. 9(1), Recital 35
    secondary_source: true  # †
    reason: A number that identifies a person for health purposes is data concerning health.
    factors: {compliancy: 1}
  criminal_record:
    class: criminal
    reason: Art. 10 restricts who may process it.
    factors: {compliancy: 1}

  # Sensitive under other laws, but ordinary here.
  us_ssn:
    cite: GDPR Art. 4(1), Art. 87
    reason: Not a special category. Member states may set their own conditions for national numbers.
  passport:
    cite: GDPR Art. 4(1), Art. 87
    reason: Not a special category. Member states may set their own conditions for national numbers.
  driver_license:
    cite: GDPR Art. 4(1), Art. 87
    reason: Not a special category. Member states may set their own conditions for national numbers.
  national_id:
    cite: GDPR Art. 4(1), Art. 87
    reason: Not a special category. Member states may set their own conditions for national numbers.
  credit_card:
    reason: Financial data is not among the special categories.
  bank_account:
    reason: Financial data is not among the special categories.
  credential:
    reason: Not among the special categories.
  precise_location:
    reason: Not among the special categories.
  immigration_status:
    reason: Not among the special categories.

  # Identifiers that Art. 4(1) covers without naming them.
  insurance_id:
    cite: GDPR Art. 4(1)
    secondary_source: true  # †
    reason: Ordinary, unless it is a health insurer's.
  vehicle_id:
    cite: GDPR Art. 4(1), Recital 30
    secondary_source: true  # †
    reason: A plate or VIN identifies its keeper indirectly.
  device_id:
    cite: GDPR Art. 4(1), Recital 30
    secondary_source: true  # †
    reason: An identifier that a device provides.
  online_handle:
    cite: GDPR Art. 4(1), Recital 30
    secondary_source: true  # †
    reason: An online identifier.

conditions:
  health_insurance_number:
    when: [insurance_id:health_insurer]
    applies_to: [insurance_id]
    class: special_category
    factors: {compliancy: 1}
    cite: GDPR Art. 9(1), Recital 35
    secondary_source: true  # †
    reason: A health insurer's number identifies a person for health purposes.

rules:
  identified_and_sensitive:
    when:
      - class:special_category
      - name or email or phone or street_address
    minimum: 0.8
    cite: GDPR Art. 9(1)
    reason: Sensitive data does most harm when the record also says whose it is.
  identified_and_criminal:
    when:
      - class:criminal
      - name or email or phone or street_address
    minimum: 0.75
    cite: GDPR Art. 10
    reason: The same judgement for offences, again just below the special categories.
  singles_out:
    when: [gender, date_of_birth, postal_code or street_address]
    minimum: 0.7
    cite: GDPR Art. 4(1); Sweeney (2000)
    reason: Gender, date of birth and ZIP code together single out 87% of US residents, yet the
      formula scores them like any three weak attributes. An address is narrower than a ZIP code.
