"""The native resource types: some backed by the service models, and the rest inert."""
