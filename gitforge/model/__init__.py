"""The values that everything else speaks of: seals, contracts, bounds and names. Nothing here touches git or a file."""
