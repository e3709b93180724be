version: 1
cases:
  - name: Our customer numbers are found
    text: The label reads C-00417.
    expect: {finds: [customer_number]}

  - name: A name with its customer number
    attributes: [name, customer_number]
    expect: {at_least: 0.6, rules: [named_customer]}
