version: 1
cases:
  - name: A bank account
    attributes: [name, bank_account]
    expect: {at_least: 0.65, at_most: 0.75}

  - name: Health comes first
    attributes: [name, health]
    expect:
      level: high
      outranks: [A bank account]

  - name: Our employee numbers are found
    text: Helen Park wears badge EMP-004217.
    expect:
      finds: [employee_id]
      rules: [named_employee]

  - name: The switchboard is allowed
    text: Call us on (202) 555-0100.
    expect: {level: none}
