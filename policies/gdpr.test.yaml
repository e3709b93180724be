# What the GDPR preset must keep doing.
# Run: pri-engine policy test gdpr
version: 1
cases:
  - name: A name is ordinary
    attributes: [name]
    expect: {level: low}

  - name: A bank account is ordinary
    attributes: [name, bank_account]
    expect: {not_rules: [special_category_minimum]}

  - name: A social security number is ordinary
    attributes: [name, us_ssn]
    expect: {level: high, not_rules: [special_category_minimum]}

  - name: Health is a special category
    attributes: [name, health]
    expect:
      level: high
      rules: [special_category_minimum, identified_and_sensitive]
      outranks: [A bank account is ordinary, A social security number is ordinary]

  - name: A special category is high even without a name
    attributes: [political_opinion]
    expect: {at_least: 0.7, not_rules: [identified_and_sensitive]}

  - name: Convictions have their own regime
    attributes: [name, criminal_record]
    expect:
      rules: [criminal_minimum]
      not_rules: [special_category_minimum]
      outranks: [A bank account is ordinary]

  - name: A child's data is not a special category
    attributes: [name, age:under_14]
    expect: {not_rules: [special_category_minimum]}

  - name: Three weak attributes
    attributes: [name, gender, age]
    expect: {level: medium, not_rules: [singles_out]}

  - name: Gender, postal code and date of birth single a person out
    attributes: [gender, postal_code, date_of_birth]
    expect: {level: high, rules: [singles_out], outranks: [Three weak attributes]}

  - name: A diagnosis is found in a text
    text: Maya Okafor was diagnosed with asthma.
    expect: {finds: [name, health], level: high}

  - name: A medical record number is data concerning health
    attributes: [medical_record_number]
    expect: {level: high, rules: [special_category_minimum]}

  - name: So is a health insurer's number
    attributes: [insurance_id:health_insurer]
    expect: {rules: [health_insurance_number], outranks: [Another insurer's number is ordinary]}

  - name: Another insurer's number is ordinary
    attributes: [insurance_id]
    expect: {not_rules: [special_category_minimum]}
