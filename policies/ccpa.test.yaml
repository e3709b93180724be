# What the CCPA preset must keep doing.
# Run: pri-engine policy test ccpa
version: 1
cases:
  - name: A bank account alone is ordinary
    attributes: [name, bank_account]
    expect: {not_rules: [sensitive_minimum]}

  - name: A social security number is sensitive
    attributes: [name, us_ssn]
    expect: {rules: [sensitive_minimum], outranks: [A bank account alone is ordinary]}

  - name: An account with its access code is sensitive
    attributes: [name, bank_account:with_access_code]
    expect:
      rules: [account_with_access_code, sensitive_minimum]
      outranks: [A bank account alone is ordinary]

  - name: A card beside a password is sensitive
    attributes: [credit_card, credential]
    expect: {rules: [account_beside_credential, sensitive_minimum]}

  - name: A password alone is ordinary
    attributes: [credential]
    expect: {not_rules: [sensitive_minimum]}

  - name: A log-in with its password is sensitive
    attributes: [credential:with_login]
    expect: {rules: [login_with_password, sensitive_minimum]}

  - name: A foreign national ID is ordinary
    attributes: [name, national_id]
    expect: {not_rules: [sensitive_minimum]}

  - name: A state ID card is sensitive
    attributes: [name, national_id:state_id]
    expect: {rules: [state_id_card, sensitive_minimum]}

  - name: A political opinion is ordinary
    attributes: [name, political_opinion]
    expect: {not_rules: [sensitive_minimum]}

  - name: All data about a child under 16 is sensitive
    attributes: [name, age:under_16]
    expect: {rules: [child_under_16], at_least: 0.8}

  - name: Three weak attributes
    attributes: [name, gender, age]
    expect: {level: medium, not_rules: [singles_out]}

  - name: Gender, postal code and date of birth single a person out
    attributes: [gender, postal_code, date_of_birth]
    expect: {level: high, rules: [singles_out], outranks: [Three weak attributes]}

  - name: A social security number is found in a text
    text: Maya Okafor's SSN is 536-22-1487.
    expect: {finds: [name, us_ssn], rules: [sensitive_minimum]}

  - name: Record, vehicle and device numbers are ordinary
    attributes: [medical_record_number, vehicle_id, device_id]
    expect: {not_rules: [sensitive_minimum]}
