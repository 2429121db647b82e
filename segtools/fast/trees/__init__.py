"""The loops behind the component tree, and behind the splitting of its regions."""
