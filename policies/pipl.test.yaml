# What the PIPL preset must keep doing.
# Run: pri-engine policy test pipl
version: 1
cases:
  - name: Ethnicity is not named
    attributes: [name, ethnicity]
    expect: {not_rules: [sensitive_minimum]}

  - name: A bank account is sensitive without any code
    attributes: [name, bank_account]
    expect: {rules: [sensitive_minimum], outranks: [Ethnicity is not named]}

  - name: Whereabouts are sensitive
    attributes: [precise_location]
    expect: {rules: [sensitive_minimum], level: high}

  - name: An ID number takes the cautious reading
    attributes: [name, national_id]
    expect: {rules: [sensitive_minimum]}

  - name: A password alone is ordinary
    attributes: [name, credential]
    expect: {not_rules: [sensitive_minimum]}

  - name: A financial password is sensitive
    attributes: [credential, bank_account]
    expect: {rules: [financial_password]}

  - name: A child of fifteen is not covered
    attributes: [name, age:under_16]
    expect: {not_rules: [sensitive_minimum]}

  - name: All data about a child under 14 is sensitive
    attributes: [name, date_of_birth:under_14]
    expect: {rules: [child_under_14], outranks: [A child of fifteen is not covered]}

  - name: Three weak attributes
    attributes: [name, gender, age]
    expect: {level: medium, not_rules: [singles_out]}

  - name: Gender, postal code and date of birth single a person out
    attributes: [gender, postal_code, date_of_birth]
    expect: {level: high, rules: [singles_out], outranks: [Three weak attributes]}

  - name: A card number is found in a text
    text: Maya Okafor paid with card 4111 1111 1111 1111.
    expect: {finds: [name, credit_card], rules: [sensitive_minimum]}

  - name: A medical record number is sensitive
    attributes: [medical_record_number]
    expect: {level: high, rules: [sensitive_minimum]}
