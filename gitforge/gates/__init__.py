"""The push gate, and the Council, Proof, Validator and Publish gates. All fail closed."""
