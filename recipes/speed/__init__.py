"""Times the product beside its peers: the figures of docs/speed.md."""
