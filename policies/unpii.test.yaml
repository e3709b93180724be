# The 17 scores that the paper's authors published (github.com/SecAI-Lab/unpii).
# Run: pri-engine policy test unpii
version: 1
cases:
  # The factors were calibrated on these thirteen, so they guard the calibration and prove no more.
  - name: gender
    attributes: [gender]
    expect: {pri: 0.173}
  - name: region
    attributes: [region]
    expect: {pri: 0.175}
  - name: postal_code
    attributes: [postal_code]
    expect: {pri: 0.179}
  - name: date_of_birth
    attributes: [date_of_birth]
    expect: {pri: 0.179}
  - name: name
    attributes: [name]
    expect: {pri: 0.183}
  - name: street_address
    attributes: [street_address]
    expect: {pri: 0.224}
  - name: phone
    attributes: [phone]
    expect: {pri: 0.404}
  - name: driver_license
    attributes: [driver_license]
    expect: {pri: 0.456}
  - name: us_ssn
    attributes: [us_ssn]
    expect: {pri: 0.513}
  - name: passport
    attributes: [passport]
    expect: {pri: 0.513}
  - name: name + health
    attributes: [name, health]
    expect: {pri: 0.544}
  - name: name + credit_card
    attributes: [name, credit_card]
    expect: {pri: 0.567}
  - name: name + bank_account
    attributes: [name, bank_account]
    expect: {pri: 0.665}

  # These four follow from the rows above, so they test the formula itself.
  - name: name + region
    attributes: [name, region]
    expect: {pri: 0.349}
  - name: name + street_address
    attributes: [name, street_address]
    expect: {pri: 0.392}
  - name: region + gender + date_of_birth
    attributes: [region, gender, date_of_birth]
    expect: {pri: 0.488}
  - name: gender + postal_code + date_of_birth
    attributes: [gender, postal_code, date_of_birth]
    expect: {pri: 0.491}
