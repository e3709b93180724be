version: 1
cases:
  - name: Our own numbers are found
    text: See KD-123456 and ST-2718.
    expect: {finds: [customer_number, tax_id]}
  - name: A work phone
    attributes: [phone]
    expect: {pri: 0.299}
