# yaml-language-server: $schema=./policy-test.schema.json
#
# What the policy must keep doing. Run: pri-engine policy test $file
version: 1
cases:
  - name: A name alone
    attributes: [name]
    expect: {level: $name_level}

  - name: A name with a diagnosis
    attributes: [name, health]
    expect:
      level: $health_level
      outranks: [A name alone]

  ## A case can also scan a text. This one needs the employee_id example.
  # - name: Our employee numbers are found
  #   text: The badge reads EMP-004217.
  #   expect: {finds: [employee_id]}
