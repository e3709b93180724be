# The California Consumer Privacy Act, as amended by the CPRA.
#
# A model compiled this from the statute and commentary. No lawyer has reviewed it. The law gives
# the classes; every number is this project's own judgement, and the law sets no risk threshold.
# † marks a point that was seen only in a secondary source.
#
# The Act reaches personal information inside an AI system, §1798.140(v)(4)(C), as added by AB 1008.
#
# Three points are left to you:
#   - Publicly available data is excluded, (v)(2) and (ae)(3), but a text does not show that it is
#     public. Put such values under "allow".
#   - The contents of a consumer's mail, email and text messages are sensitive unless they were sent
#     to the business, (ae)(1)(E). A text does not show who it was meant for, so such a record is
#     scored only by the attributes in it. Treat a corpus of private messages as sensitive.
#   - Neural data is sensitive, (ae)(1)(G), as added by SB 1223. It has no detector: add it as an
#     attribute with your own patterns.
version: 1
extends: base
name: ccpa
description: The California Consumer Privacy Act, as amended by the CPRA. Not reviewed by a lawyer.

# The law does not rank the seven factors, so their weights stay equal.
weighting: relative

classes:
  ordinary:
    title: Personal information
    cite: Cal. Civ. Code §1798.140(v)(1)
  sensitive:
    title: Sensitive personal information
    sensitive: true
    cite: Cal. Civ. Code §1798.140(ae)
    minimum: 0.7
    reason: One such fact puts a record in the high level, above a name with any ordinary attribute.
      The contents of private messages, (ae)(1)(E), and neural data, (ae)(1)(G), belong here too,
      but are not detected.

# An attribute that is not listed is ordinary. A sensitive one has its compliancy factor raised to 1.
attributes:
  us_ssn:
    class: sensitive
    cite: Cal. Civ. Code §1798.140(ae)(1)(A)
    reason: The Act lists the social security number.
    factors: {compliancy: 1}
  passport:
    class: sensitive
    cite: Cal. Civ. Code §1798.140(ae)(1)(A)
    reason: The Act lists the passport number.
    factors: {compliancy: 1}
  driver_license:
    class: sensitive
    cite: Cal. Civ. Code §1798.140(ae)(1)(A)
    reason: The Act lists the driver's license number.
    factors: {compliancy: 1}
  precise_location:
    class: sensitive
    cite: Cal. Civ. Code §1798.140(ae)(1)(C)
    reason: The Act lists precise geolocation.
    factors: {compliancy: 1}
  religion:
    class: sensitive
    cite: Cal. Civ. Code §1798.140(ae)(1)(D)
    reason: The Act lists religious or philosophical beliefs.
    factors: {compliancy: 1}
  ethnicity:
    class: sensitive
    cite: Cal. Civ. Code §1798.140(ae)(1)(D)
    reason: The Act lists racial or ethnic origin.
    factors: {compliancy: 1}
  union_membership:
    class: sensitive
    cite: Cal. Civ. Code §1798.140(ae)(1)(D)
    reason: The Act lists union membership.
    factors: {compliancy: 1}
  immigration_status:
    class: sensitive
    cite: Cal. Civ. Code §1798.140(ae)(1)(D)
    reason: The Act lists citizenship or immigration status, so plain citizenship counts too.
    factors: {compliancy: 1}
  genetic:
    class: sensitive
    cite: Cal. Civ. Code §1798.140(ae)(1)(F)
    reason: The Act lists genetic data.
    factors: {compliancy: 1}
  biometric:
    class: sensitive
    cite: Cal. Civ. Code §1798.140(ae)(2)(A)
    reason: The Act lists biometric information. This preset assumes that it is used to identify.
    factors: {compliancy: 1}
  health:
    class: sensitive
    cite: Cal. Civ. Code §1798.140(ae)(2)(B)
    reason: The Act lists information about a consumer's health.
    factors: {compliancy: 1}
  sexual_orientation:
    class: sensitive
    cite: Cal. Civ. Code §1798.140(ae)(2)(C)
    reason: The Act lists sex life and sexual orientation.
    factors: {compliancy: 1}

  # Ordinary by themselves. The conditions below make some of them sensitive.
  credit_card:
    reason: Sensitive only together with an access code.
  bank_account:
    reason: Sensitive only together with an access code.
  credential:
    reason: Sensitive only as a log-in together with its password.
  national_id:
    reason: Sensitive only if it is a state identification card.
  political_opinion:
    reason: Not in the Act's list of sensitive information.
  criminal_record:
    reason: Not in the Act's list of sensitive information.
  medical_record_number:
    cite: Cal. Civ. Code §1798.140(v)(1)
    secondary_source: true  # †
    reason: The number alone says nothing of a consumer's health.
  insurance_id:
    cite: Cal. Civ. Code §1798.140(v)(1), §1798.80(e)
    secondary_source: true  # †
    reason: An insurance policy number is personal information, but is not listed as sensitive.
  vehicle_id:
    cite: Cal. Civ. Code §1798.140(v)(1)(A)
    secondary_source: true  # †
    reason: An identifier, but not listed as sensitive.
  device_id:
    cite: Cal. Civ. Code §1798.140(v)(1)(A)
    secondary_source: true  # †
    reason: A unique personal identifier, but not listed as sensitive.
  online_handle:
    cite: Cal. Civ. Code §1798.140(v)(1)(A)
    secondary_source: true  # †
    reason: An online identifier or account name, but not listed as sensitive.

# Data that a condition makes sensitive has its compliancy factor raised in the same way.
conditions:
  account_with_access_code:
    when: [credit_card:with_access_code or bank_account:with_access_code]
    applies_to: [credit_card, bank_account]
    class: sensitive
    factors: {compliancy: 1}
    cite: Cal. Civ. Code §1798.140(ae)(1)(B)
    reason: A card or account number is sensitive together with the code that gives access to it.
  account_beside_credential:
    when: [credit_card or bank_account, credential]
    applies_to: [credit_card, bank_account, credential]
    class: sensitive
    factors: {compliancy: 1}
    cite: Cal. Civ. Code §1798.140(ae)(1)(B)
    reason: A password or PIN in the same record is taken to open that account.
  login_with_password:
    when: [credential, credential:with_login or email]
    applies_to: [credential]
    class: sensitive
    factors: {compliancy: 1}
    cite: Cal. Civ. Code §1798.140(ae)(1)(B)
    reason: A log-in is sensitive together with its password. An email address is taken as a log-in.
  state_id_card:
    when: [national_id:state_id]
    applies_to: [national_id]
    class: sensitive
    factors: {compliancy: 1}
    cite: Cal. Civ. Code §1798.140(ae)(1)(A)
    reason: The Act lists the state identification card number.
  child_under_16:
    when: [age:under_16 or date_of_birth:under_16]
    class: sensitive
    factors: {compliancy: 1}
    cite: 11 CCR 7001(bbb)(4)
    secondary_source: true  # †
    reason: All data about a consumer known to be under 16 is sensitive.

rules:
  identified_and_sensitive:
    when:
      - class:sensitive
      - name or email or phone or street_address
    minimum: 0.8
    cite: Cal. Civ. Code §1798.140(ae)
    reason: Sensitive data does most harm when the record also says whose it is.
  singles_out:
    when: [gender, date_of_birth, postal_code or street_address]
    minimum: 0.7
    cite: Cal. Civ. Code §1798.140(v)(1); Sweeney (2000)
    reason: Gender, date of birth and ZIP code together single out 87% of US residents, yet the
      formula scores them like any three weak attributes. An address is narrower than a ZIP code.
