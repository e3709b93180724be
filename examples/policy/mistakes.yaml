# Wrong on purpose, to show what `pri-engine policy validate` says.
extends: gdpr
attributes:
  phone:
    factors: {sensitivity: 0,8}
  email:
    factors: {linkabilty: 0.9, usability: 80%, permanency: 0}
