"""The vocabulary that detectors, policies and scores share."""

from typing import Final

# A policy that was written before these were built in may use their names in its own sense.
LATER_ATTRIBUTES: Final = (
    "medical_record_number",
    "insurance_id",
    "vehicle_id",
    "device_id",
    "online_handle",
)
ATTRIBUTES: Final = (
    "name",
    "gender",
    "date_of_birth",
    "age",
    "postal_code",
    "region",
    "street_address",
    "phone",
    "email",
    "ip_address",
    "us_ssn",
    "passport",
    "driver_license",
    "national_id",
    "tax_id",
    "credit_card",
    "bank_account",
    "health",
    "religion",
    "ethnicity",
    "political_opinion",
    "sexual_orientation",
    "union_membership",
    "criminal_record",
    "immigration_status",
    "biometric",
    "genetic",
    "precise_location",
    "credential",
    *LATER_ATTRIBUTES,
)

# Value-free facts on a finding, so that a policy's conditions never need the text again.
# Each maps to the attributes that can carry it. A child of ten carries both age qualifiers.
QUALIFIERS: Final = {
    "under_14": ("age", "date_of_birth"),
    "under_16": ("age", "date_of_birth"),
    "with_access_code": ("credit_card", "bank_account"),
    "with_login": ("credential",),
    "state_id": ("national_id",),
    "health_insurer": ("insurance_id",),
}
