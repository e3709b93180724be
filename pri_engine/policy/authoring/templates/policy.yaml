# yaml-language-server: $schema=./policy.schema.json
#
# Whatever is not set here comes from the policy that this one extends, which no lawyer has
# reviewed if it is a preset. To use an example, delete the "# " at the start of its lines.
# After each edit, run: pri-engine policy validate $file
version: 1
extends: $extends
name: $name

## Make one factor count for more than the others.
# weighting: relative
# weights: {sensitivity: 2}

# attributes:
#   ## Change a judgement, and say why.
#   phone:
#     factors: {linkability: 0.9}
#     reason: Our customers use work numbers, which link to less.
#   ## Add your own identifier. Each # stands for a digit. Keep the single quotes.
#   employee_id:
#     patterns: ['EMP-######']
#     reason: Unique to one employee, and printed on badges.
#     factors: {identifiability: 0.9, sensitivity: 0.3, usability: 0.5, linkability: 0.8,
#               permanency: 0.7, exposability: 0.5, compliancy: 0.6}

## Give a combination a minimum score.
# rules:
#   named_and_located:
#     when: [name, street_address or precise_location]
#     minimum: 0.65
#     cite: Our data handling standard, section 4

## Stop one of your own values from counting, until a date.
# allow:
#   - attribute: phone
#     value: +1 202 555 0100
#     reason: Our switchboard, which reaches no one person.
#     expires: $expires
