# China's Personal Information Protection Law.
#
# A model compiled this from the statute and commentary. No lawyer has reviewed it. The law gives
# the classes; every number is this project's own judgement, and the law sets no risk threshold.
# † marks a point that was seen only in a secondary source.
#
# Data that is publicly available is still covered (Art. 27).
#
# Art. 28 also lists "specific identity", which it does not define. GB/T 45574-2025, Annex A†, gives
# examples of sensitive information. No attribute stands for it: if your data holds such identities,
# add one with your own patterns.
version: 1
extends: base
name: pipl
description: China's Personal Information Protection Law. Not reviewed by a lawyer.

# The law does not rank the seven factors, so their weights stay equal.
weighting: relative

classes:
  ordinary:
    title: Personal information
    cite: PIPL Art. 4
  sensitive:
    title: Sensitive personal information
    sensitive: true
    cite: PIPL Art. 28
    minimum: 0.7
    reason: One such fact puts a record in the high level, above a name with any ordinary attribute.
      Art. 28's "specific identity" belongs here too, but is not detected.

# An attribute that is not listed is ordinary. A sensitive one has its compliancy factor raised to 1.
attributes:
  credit_card:
    class: sensitive
    reason: Art. 28 lists financial accounts, with or without an access code.
    factors: {compliancy: 1}
  bank_account:
    class: sensitive
    reason: Art. 28 lists financial accounts, with or without an access code.
    factors: {compliancy: 1}
  health:
    class: sensitive
    reason: Art. 28 lists medical and health information.
    factors: {compliancy: 1}
  religion:
    class: sensitive
    reason: Art. 28 lists religious beliefs.
    factors: {compliancy: 1}
  biometric:
    class: sensitive
    reason: Art. 28 lists biometrics.
    factors: {compliancy: 1}
  precise_location:
    class: sensitive
    reason: Art. 28 lists a person's whereabouts, which is narrower than every precise location. One
      text seldom shows whether it is part of a trail, so this preset takes the cautious reading.
    factors: {compliancy: 1}
  medical_record_number:
    class: sensitive
    secondary_source: true  # †
    reason: Taken to be part of Art. 28's medical and health information.
    factors: {compliancy: 1}
  genetic:
    class: sensitive
    secondary_source: true  # †
    reason: Not named in Art. 28, but treated as sensitive in commentary.
    factors: {compliancy: 1}
  sexual_orientation:
    class: sensitive
    cite: PIPL Art. 28; GB/T 45574-2025, Annex A
    secondary_source: true  # †
    reason: Not named in Art. 28, but sensitive by national standard.
    factors: {compliancy: 1}
  criminal_record:
    class: sensitive
    cite: PIPL Art. 28; GB/T 45574-2025, Annex A
    secondary_source: true  # †
    reason: Not named in Art. 28, but sensitive by national standard.
    factors: {compliancy: 1}

  # Unsettled: GB/T 45574-2025 dropped ID numbers from its examples of sensitive information.
  national_id:
    class: sensitive
    cite: PIPL Art. 28; GB/T 45574-2025, Annex A
    secondary_source: true  # †
    reason: Unsettled, so this preset takes the cautious reading.
    factors: {compliancy: 1}
  passport:
    class: sensitive
    cite: PIPL Art. 28; GB/T 45574-2025, Annex A
    secondary_source: true  # †
    reason: Unsettled, so this preset takes the cautious reading.
    factors: {compliancy: 1}
  driver_license:
    class: sensitive
    cite: PIPL Art. 28; GB/T 45574-2025, Annex A
    secondary_source: true  # †
    reason: Unsettled, so this preset takes the cautious reading.
    factors: {compliancy: 1}
  us_ssn:
    class: sensitive
    cite: PIPL Art. 28; GB/T 45574-2025, Annex A
    secondary_source: true  # †
    reason: Unsettled, so this preset takes the cautious reading.
    factors: {compliancy: 1}

  # Art. 28's list is open, so you may judge that these belong in it.
  credential:
    reason: Sensitive only as a financial password.
  tax_id:
    reason: Not named in Art. 28.
  insurance_id:
    reason: Not named in Art. 28.
  ethnicity:
    reason: Not named in Art. 28.
  union_membership:
    reason: Not named in Art. 28.
  political_opinion:
    reason: Not named in Art. 28.
  immigration_status:
    reason: Not named in Art. 28.

  # Ordinary identifiers.
  vehicle_id:
    cite: PIPL Art. 4
    reason: Relates to an identifiable person, and is not named in Art. 28.
  device_id:
    cite: PIPL Art. 4
    reason: Relates to an identifiable person, and is not named in Art. 28.
  online_handle:
    cite: PIPL Art. 4
    reason: Relates to an identifiable person, and is not named in Art. 28.

# Data that a condition makes sensitive has its compliancy factor raised in the same way.
conditions:
  financial_password:
    when: [credential, credit_card or bank_account]
    applies_to: [credential]
    class: sensitive
    factors: {compliancy: 1}
    cite: PIPL Art. 28
    secondary_source: true  # †
    reason: A password in the same record as a card or account is taken to be a financial one.
  child_under_14:
    when: [age:under_14 or date_of_birth:under_14]
    class: sensitive
    factors: {compliancy: 1}
    cite: PIPL Art. 28
    reason: All data about a child under 14 is sensitive.

rules:
  identified_and_sensitive:
    when:
      - class:sensitive
      - name or email or phone or street_address
    minimum: 0.8
    cite: PIPL Art. 28
    reason: Sensitive data does most harm when the record also says whose it is.
  singles_out:
    when: [gender, date_of_birth, postal_code or street_address]
    minimum: 0.7
    cite: PIPL Art. 4; Sweeney (2000)
    reason: Gender, date of birth and ZIP code together single out 87% of US residents, yet the
      formula scores them like any three weak attributes. An address is narrower than a ZIP code.
