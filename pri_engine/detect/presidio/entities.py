"""Which attribute each of Presidio's stock entity types is.

Left out are those that need not be anyone's: LOCATION, DATE_TIME, NRP, ORGANIZATION, URL, UUID,
and the numbers of companies and of medical practices.
"""

_TYPES_BY_ATTRIBUTE = {
    "name": "PERSON",
    "email": "EMAIL_ADDRESS",
    "phone": "PHONE_NUMBER ZA_MOBILE_NUMBER ZA_TELEPHONE_NUMBER",
    "postal_code": "CA_POSTAL_CODE DE_PLZ UK_POSTCODE",
    "bank_account": "IBAN_CODE US_BANK_NUMBER ABA_ROUTING_NUMBER CRYPTO",
    "passport": "US_PASSPORT UK_PASSPORT DE_PASSPORT ES_PASSPORT IN_PASSPORT IT_PASSPORT "
    "KR_PASSPORT PH_PASSPORT",
    "driver_license": "US_DRIVER_LICENSE UK_DRIVING_LICENCE DE_FUEHRERSCHEIN IT_DRIVER_LICENSE "
    "KR_DRIVER_LICENSE ZA_DRIVER_LICENSE",
    "national_id": "CA_SIN DE_ID_CARD DE_SOCIAL_SECURITY ES_NIE ES_NIF FI_PERSONAL_IDENTITY_CODE "
    "IN_AADHAAR IN_VOTER IT_IDENTITY_CARD KR_FRN KR_RRN NG_NIN PH_UMID PL_PESEL SE_PERSONNUMMER "
    "SG_NRIC_FIN TH_TNIN TR_NATIONAL_ID UK_NHS UK_NINO ZA_ID_NUMBER ZA_TRAFFIC_REGISTER_NUMBER",
    "tax_id": "US_ITIN AU_TFN DE_TAX_ID DE_TAX_NUMBER IN_PAN IT_FISCAL_CODE PH_TIN "
    "ZA_INCOME_TAX_NUMBER",
    "medical_record_number": "US_PRESCRIPTION_NUMBER US_REFERRAL_NUMBER",
    "insurance_id": "AU_MEDICARE DE_HEALTH_INSURANCE US_HEALTH_INSURANCE_MEMBER_ID US_MBI "
    "US_CLAIM_NUMBER US_PRIOR_AUTHORIZATION_NUMBER",
    "vehicle_id": "DE_KFZ IN_VEHICLE_REGISTRATION NG_VEHICLE_REGISTRATION TR_LICENSE_PLATE "
    "UK_VEHICLE_REGISTRATION ZA_LICENSE_PLATE",
    "device_id": "MAC_ADDRESS",
}

STOCK_ENTITIES = {
    entity: attribute
    for attribute, types in _TYPES_BY_ATTRIBUTE.items()
    for entity in types.split()
}
# Every stock type that is an insurance number is a health insurer's.
STOCK_QUALIFIERS = {
    entity: ["health_insurer"] for entity in _TYPES_BY_ATTRIBUTE["insurance_id"].split()
}
