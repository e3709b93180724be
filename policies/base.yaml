# The starting point of every policy: the seven factors for each attribute, under no particular law.
# No lawyer has reviewed it, and every number is this project's own judgement.
#
# The factors run from 0 to 1:
#   identifiability  How nearly does it single out one person?
#   sensitivity      How much harm or distress would its disclosure cause?
#   usability        How readily could someone misuse it?
#   linkability      How well does it join this record to others about the same person?
#   permanency       How hard is it to change once it is out?
#   exposability     How likely is it to be repeated and spread?
#   compliancy       How heavy are the legal duties and penalties attached to it?
#
# Factors marked "calibrated" were chosen to give the scores that the UnPII paper's authors
# published. See unpii.yaml.
version: 1
name: base
description: Factors for every attribute, under no particular law. Not reviewed by a lawyer.

lambda: 0.025
weighting: relative
weights: {identifiability: 1, sensitivity: 1, usability: 1, linkability: 1,
          permanency: 1, exposability: 1, compliancy: 1}

# A finding counts if the detector is at least this sure of it.
min_confidence: 0.35

# The score at which each level starts. A record in which nothing was found has the level "none".
levels:
  low: 0          # one weak attribute, such as a name
  medium: 0.3     # two weak ones, or a direct way to reach someone
  high: 0.6       # a name with an official number, or any four attributes
  critical: 0.85  # a profile

classes:
  ordinary:
    title: Personal data

attributes:
  # Who someone is
  name:  # calibrated
    reason: Shared with others and widely known, but the thread that ties other data to a person.
    factors: {identifiability: 0.6, sensitivity: 0.3, usability: 0.4, linkability: 0.7,
              permanency: 0.8, exposability: 0.5, compliancy: 0.5}
  gender:  # calibrated
    reason: Divides people into a few large groups, so it says little alone.
    factors: {identifiability: 0.1, sensitivity: 0.2, usability: 0.1, linkability: 0.3,
              permanency: 0.9, exposability: 0.4, compliancy: 0.3}
  date_of_birth:  # calibrated
    reason: Never changes and is used to check identity, but many people share each date.
    factors: {identifiability: 0.4, sensitivity: 0.3, usability: 0.4, linkability: 0.6,
              permanency: 1, exposability: 0.4, compliancy: 0.5}
  age:
    reason: A coarser form of the date of birth.
    factors: {identifiability: 0.15, sensitivity: 0.2, usability: 0.15, linkability: 0.3,
              permanency: 0.6, exposability: 0.4, compliancy: 0.3}

  # Where they are, and how to reach them
  region:  # calibrated
    reason: A city, state or district holds many people.
    factors: {identifiability: 0.25, sensitivity: 0.2, usability: 0.3, linkability: 0.6,
              permanency: 0.5, exposability: 0.8, compliancy: 0.5}
  postal_code:  # calibrated
    reason: Narrows a search to a neighbourhood, and is a column in many other data sets.
    factors: {identifiability: 0.4, sensitivity: 0.3, usability: 0.4, linkability: 0.7,
              permanency: 0.5, exposability: 0.7, compliancy: 0.5}
  street_address:  # calibrated
    reason: Points to one household, and lets a stranger come to the door.
    factors: {identifiability: 0.8, sensitivity: 0.5, usability: 0.7, linkability: 0.8,
              permanency: 0.6, exposability: 0.65, compliancy: 0.6}
  phone:  # calibrated
    reason: Reaches one person at once, and is the key to many of their accounts.
    factors: {identifiability: 0.95, sensitivity: 0.5, usability: 0.95, linkability: 0.95,
              permanency: 0.7, exposability: 0.95, compliancy: 0.89}
  email:
    reason: Like a phone number, though a little easier to screen or replace.
    factors: {identifiability: 0.95, sensitivity: 0.45, usability: 0.85, linkability: 0.95,
              permanency: 0.7, exposability: 0.95, compliancy: 0.8}
  ip_address:
    reason: Identifies a connection for a time, usually only with the provider's help.
    factors: {identifiability: 0.6, sensitivity: 0.35, usability: 0.5, linkability: 0.8,
              permanency: 0.3, exposability: 0.7, compliancy: 0.6}
  precise_location:
    reason: A few points reveal a home, a workplace and visits that a person keeps private.
    factors: {identifiability: 0.8, sensitivity: 0.85, usability: 0.8, linkability: 0.85,
              permanency: 0.5, exposability: 0.75, compliancy: 0.85}
  online_handle:
    reason: Points to one account and is often reused, so it joins a person's traces across sites.
    factors: {identifiability: 0.8, sensitivity: 0.35, usability: 0.6, linkability: 0.95,
              permanency: 0.6, exposability: 0.9, compliancy: 0.6}
  device_id:
    reason: Follows one phone or computer for its life, but only its provider can name the owner.
    factors: {identifiability: 0.75, sensitivity: 0.4, usability: 0.55, linkability: 0.9,
              permanency: 0.6, exposability: 0.65, compliancy: 0.65}
  vehicle_id:
    reason: Shown in public, and leads through a register to the keeper and their movements.
    factors: {identifiability: 0.8, sensitivity: 0.4, usability: 0.6, linkability: 0.8,
              permanency: 0.6, exposability: 0.7, compliancy: 0.6}

  # Official numbers
  us_ssn:  # calibrated
    reason: Unique, kept for life, and enough to open credit in another's name.
    factors: {identifiability: 1, sensitivity: 0.85, usability: 0.95, linkability: 0.95,
              permanency: 1, exposability: 0.55, compliancy: 0.93}
  passport:  # calibrated
    reason: Unique and accepted everywhere as proof of identity, though renewed in time.
    factors: {identifiability: 1, sensitivity: 0.9, usability: 0.9, linkability: 0.9,
              permanency: 0.8, exposability: 0.71, compliancy: 0.95}
  driver_license:  # calibrated
    reason: Unique and often shown as proof of identity.
    factors: {identifiability: 1, sensitivity: 0.8, usability: 0.85, linkability: 0.9,
              permanency: 0.8, exposability: 0.72, compliancy: 0.9}
  national_id:
    reason: Unique, long-lived, and the key to state records.
    factors: {identifiability: 1, sensitivity: 0.85, usability: 0.9, linkability: 0.95,
              permanency: 0.95, exposability: 0.6, compliancy: 0.9}
  tax_id:
    reason: Unique and long-lived, but of narrower use than a national ID.
    factors: {identifiability: 1, sensitivity: 0.7, usability: 0.75, linkability: 0.85,
              permanency: 0.95, exposability: 0.6, compliancy: 0.8}

  # Money and access
  credit_card:  # calibrated
    reason: Can be spent at once, but is quickly cancelled and replaced.
    factors: {identifiability: 0.95, sensitivity: 0.9, usability: 1, linkability: 0.8,
              permanency: 0.55, exposability: 0.8, compliancy: 0.94}
  bank_account:  # calibrated
    reason: Opens the way to fraud, and is slow and costly to change.
    factors: {identifiability: 0.95, sensitivity: 0.95, usability: 0.95, linkability: 0.9,
              permanency: 0.8, exposability: 0.75, compliancy: 0.95}
  insurance_id:
    reason: Unique to one policy, and enough to ask about claims or make false ones.
    factors: {identifiability: 0.9, sensitivity: 0.65, usability: 0.75, linkability: 0.8,
              permanency: 0.65, exposability: 0.6, compliancy: 0.75}
  credential:
    reason: A password or key gives direct access, and is often reused, but can be reset.
    factors: {identifiability: 0.8, sensitivity: 0.95, usability: 1, linkability: 0.85,
              permanency: 0.45, exposability: 0.9, compliancy: 0.85}

  # Body and health
  health:  # calibrated
    reason: Seldom identifies anyone alone, but can cost a job or insurance, and cannot be taken
      back.
    factors: {identifiability: 0.55, sensitivity: 1, usability: 0.8, linkability: 0.75,
              permanency: 0.95, exposability: 0.84, compliancy: 0.95}
  medical_record_number:
    reason: Shows that someone is a patient, and is the key to their file at one provider.
    factors: {identifiability: 0.9, sensitivity: 0.85, usability: 0.7, linkability: 0.85,
              permanency: 0.9, exposability: 0.55, compliancy: 0.9}
  biometric:
    reason: Unique to one body, and cannot be reissued.
    factors: {identifiability: 1, sensitivity: 0.95, usability: 0.75, linkability: 0.9,
              permanency: 1, exposability: 0.55, compliancy: 0.95}
  genetic:
    reason: Unique, permanent, and also reveals facts about relatives.
    factors: {identifiability: 0.95, sensitivity: 1, usability: 0.7, linkability: 0.9,
              permanency: 1, exposability: 0.55, compliancy: 0.95}

  # Beliefs, background and status
  religion:
    reason: Shared by many, but a ground for discrimination and violence.
    factors: {identifiability: 0.3, sensitivity: 0.95, usability: 0.7, linkability: 0.55,
              permanency: 0.85, exposability: 0.8, compliancy: 0.9}
  ethnicity:
    reason: Shared by many, but permanent and a ground for discrimination.
    factors: {identifiability: 0.3, sensitivity: 0.9, usability: 0.7, linkability: 0.55,
              permanency: 1, exposability: 0.8, compliancy: 0.9}
  political_opinion:
    reason: Can change, but invites retaliation and targeting.
    factors: {identifiability: 0.3, sensitivity: 0.9, usability: 0.7, linkability: 0.55,
              permanency: 0.65, exposability: 0.85, compliancy: 0.85}
  sexual_orientation:
    reason: Disclosure can bring discrimination, blackmail or danger.
    factors: {identifiability: 0.35, sensitivity: 1, usability: 0.85, linkability: 0.6,
              permanency: 0.95, exposability: 0.85, compliancy: 0.9}
  union_membership:
    reason: Can change, but invites blacklisting by employers.
    factors: {identifiability: 0.35, sensitivity: 0.8, usability: 0.7, linkability: 0.6,
              permanency: 0.6, exposability: 0.75, compliancy: 0.85}
  criminal_record:
    reason: Follows a person for years, and bars them from work and housing.
    factors: {identifiability: 0.55, sensitivity: 0.95, usability: 0.8, linkability: 0.8,
              permanency: 0.9, exposability: 0.8, compliancy: 0.9}
  immigration_status:
    reason: Disclosure can lead to exploitation or removal from the country.
    factors: {identifiability: 0.4, sensitivity: 0.95, usability: 0.85, linkability: 0.65,
              permanency: 0.7, exposability: 0.75, compliancy: 0.85}
