# What the factors must keep doing under no particular law.
# Run: pri-engine policy test base
version: 1
cases:
  - name: Nothing
    attributes: []
    expect: {level: none, pri: 0}

  - name: A name
    attributes: [name]
    expect: {level: low}

  - name: A phone number
    attributes: [phone]
    expect: {level: medium, outranks: [A name]}

  - name: A name with an official number
    attributes: [name, passport]
    expect: {level: high, outranks: [A phone number]}

  - name: Any four attributes
    attributes: [gender, age, region, postal_code]
    expect: {level: high}

  - name: A profile
    attributes: [name, email, phone, date_of_birth, bank_account]
    expect: {level: critical}
